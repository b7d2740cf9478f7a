"""A world as one SQLite file."""
