"""Scoring of crop claims against their neighbours."""
