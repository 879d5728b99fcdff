"""Reads what people did to a rule folder, and writes a new training into it without undoing that."""
