"""How well each way of remembering a long text recovers its state. See ../README.md."""
