"""The fourth step: confidences, scorers, thresholds and regions, fitted on held-out documents."""
