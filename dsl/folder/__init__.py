"""The rule folder: its settings, taxonomy, scorer and rule files."""
