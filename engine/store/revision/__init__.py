"""Change the past on a new branch, and find what the change breaks."""
