"""The last step: the folder's files, with the learned lines among people's."""
