"""The second step: from texts to a sparse matrix of terms and, with a teacher, to vectors."""
