"""The third step: the rules and the cues of each category."""
