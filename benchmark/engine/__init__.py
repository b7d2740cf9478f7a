"""The engine's speed: beside `eventsourcing` in `peers`, and as a world grows in `scale`."""
