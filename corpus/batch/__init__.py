"""Tags a file of documents, and writes the results."""
