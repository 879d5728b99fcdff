"""Labelled and unlabelled documents, from files."""
