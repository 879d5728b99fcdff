"""The default method, under which rules propose categories and a scorer weighs them."""
