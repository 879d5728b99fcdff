"""Changes to a folder's rules and labels, saved or not, and the tags that they give."""
