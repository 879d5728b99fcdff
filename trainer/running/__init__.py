"""Where work runs and what it leaves behind: threads, a cluster, checkpoints and scratch files."""
