"""Lore: texts that reach a model when their keys are named, from character cards and lorebooks.

An entry is an entity, and `entry.py` has its type. `lorebook.py` chooses a turn's entries, by
`keys.py`. `formats.py` reads the published formats for `importing.py`. `exporting.py` writes one,
and `greeting.py` has a card's character meet the player.
"""
