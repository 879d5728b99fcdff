"""Tags documents with a compiled rule set, and gives the results with their reasons."""
