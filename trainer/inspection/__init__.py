"""Tools that judge the rules of a folder against a corpus."""
