"""The rule language: its grammar, syntax tree, parser and printer. Only `parser` imports lark."""
