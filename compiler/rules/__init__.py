"""The rule tree: bound checks and operands, and what they read. Start at `tree.py`."""
