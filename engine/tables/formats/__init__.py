"""One module for each kind of file, which both reads and writes it."""
