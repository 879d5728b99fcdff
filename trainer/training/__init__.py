"""Turns a corpus and people's guidance into a sample, and runs a method on it."""
