"""Finds what people did to a trained folder, and changes its files without undoing that."""
