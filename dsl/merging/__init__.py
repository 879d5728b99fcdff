"""Joins two git branches' edits of a trained folder."""
