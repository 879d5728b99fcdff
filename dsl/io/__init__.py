"""Reads and writes files: text, spreadsheets, tab-separated tables and the cache."""
