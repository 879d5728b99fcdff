"""Turns texts into vectors with a sentence-embedding model, for a teacher and for a vote by meaning."""
