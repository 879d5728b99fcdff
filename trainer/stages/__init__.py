"""Runs a learner over all categories of a sample of documents."""
