"""Moves labels and rules from one release of a code list to the next."""
