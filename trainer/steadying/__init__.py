"""The fifth step: keeps what the folder has, wherever the new training says much the same."""
