"""Text analysis: the one definition of a word, and the scanner that finds words at speed."""
