"""The ways of remembering that are compared. None is ever handed the true answers."""
