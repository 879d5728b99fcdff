"""The supervisor and its child processes, which start, reload and stop the service."""
