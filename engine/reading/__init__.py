"""Read prose for what it changes: code asks closed questions, and a model answers them."""
