"""A corpus as numbered words, and the stop words among them."""
