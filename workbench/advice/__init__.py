"""Searches, suggested terms, and fixes for a wrongly tagged text."""
