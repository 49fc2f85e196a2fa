"""Refusals that use-case functions raise, for each interface to put in its own form."""


class ConflictError(Exception):
    """The request was made against a state that has since changed."""
