"""Shows what rules do on a corpus, and helps to change them: commands, a web page and a language server."""
