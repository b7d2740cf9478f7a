"""For a small model: an instruction becomes actions through several short questions."""
