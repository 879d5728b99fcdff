"""The language server, through which editors check, format and explore rule files."""
