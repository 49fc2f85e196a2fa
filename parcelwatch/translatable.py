"""Marks the library's sentences for the service's catalogues. The library speaks English."""


def N_(sentence: str) -> str:
    return sentence
