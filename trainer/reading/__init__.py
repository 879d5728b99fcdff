"""The first step of a training: the folder, the documents and the categories."""
