"""The log: events, the stores that keep them, and what is projected from them."""
