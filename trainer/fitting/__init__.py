"""Fits scorers, thresholds and regions on held-out documents."""
