"""A compiled rule set in one file."""
