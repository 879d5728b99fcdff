"""Where work runs and what it leaves behind: threads, a cluster and scratch files."""
