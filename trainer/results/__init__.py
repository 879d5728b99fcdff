"""What tagging a file gives: JSON Lines or Parquet."""
