"""A run: the layers in order, a pool of workers, and a meter on every call."""
