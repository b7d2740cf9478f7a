"""Change the past on a new branch, and find what the change breaks.

`revision.py` keeps the edits, `replay.py` tries them in memory, and `steps.py` writes the result.
"""
