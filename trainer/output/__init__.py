"""Writes what was learned as a rule folder."""
