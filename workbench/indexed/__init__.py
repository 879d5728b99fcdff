"""A corpus that is read and indexed once, and then searched with any expression."""
