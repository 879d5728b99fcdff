"""Reads a corpus with a sentence-embedding model, and keeps the vectors for later runs."""
