"""Each module here has a `command`, which decorates the commands that it brings."""
