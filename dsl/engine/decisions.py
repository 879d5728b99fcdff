"""The ways in which scores become tags, by their names in `taxorule.toml` and their numbers in kernels."""

FLAT, TOP_DOWN, SINGLE, FIRST_MATCH = range(4)
DECISIONS = {"flat": FLAT, "top-down": TOP_DOWN, "single": SINGLE, "first-match": FIRST_MATCH}

HIGHEST_SCORE = 1.0
OUT_OF_REACH = 2.0
"""A threshold above the highest score. A category that has it is tagged only as an ancestor, or is never certain."""

MOST_RANKED = 1000
"""The most labels that a caller can have ranked for each document."""
