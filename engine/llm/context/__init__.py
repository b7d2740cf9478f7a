"""What a model is shown of a world: the part that a task needs, within a token budget."""
