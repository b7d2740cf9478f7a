"""A long book from a tree of short calls. No call sees earlier prose, only state."""
