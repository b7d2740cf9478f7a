"""The log, its stores, context and the model loop."""
