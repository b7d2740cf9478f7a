"""Talking to a model: which one, over what, and how failures are borne."""
