"""The views of rules and a corpus in a browser: live as the workbench, and frozen as the report."""
