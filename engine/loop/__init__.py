"""The model loop: ask for a transaction, compile it, and send a rejection back."""
