"""A world as a game: a referee who sees all, real dice, and a narrator who sees only a part.

Start at `turn.py`. It asks `referee.py` for actions, has `ruling.py` try them, and gives what
`perception.py` lets through to `narrator.py`. It commits the prose with what `chronicle.py` keeps.
"""
