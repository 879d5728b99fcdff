"""From texts to a sparse matrix of terms, through the engine's own analysis and automaton."""
