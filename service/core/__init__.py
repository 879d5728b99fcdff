"""What the service does whatever carries a call: admission, limits, answers and metrics."""
