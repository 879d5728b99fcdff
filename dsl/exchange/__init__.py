"""Converts rules from and to other tools' query languages."""
