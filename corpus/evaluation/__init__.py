"""Measures a rule set on labelled documents, and compares two rule sets."""
