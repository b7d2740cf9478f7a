"""Measure the reader on real novels: the errors and the cast that it finds, and what that costs.

Start at `continuity.py`, which runs canonlog and its `rivals.py` on `books.py`, for `grading.py`.
`cast.py` and `scale.py` stand alone. `steps.py` keeps their work, so that none is done twice.
"""
