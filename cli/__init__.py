"""The `taxorule` command: argument parsing and printing, one file a command. Each imports its work lazily."""
