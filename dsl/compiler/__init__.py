"""Compiles a rule set into the tables that the engine reads."""
