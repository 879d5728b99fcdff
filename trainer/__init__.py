"""Learns rule sets from labelled documents, and measures them."""
