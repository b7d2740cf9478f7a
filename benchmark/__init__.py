"""Accuracy and speed, measured against peers."""
