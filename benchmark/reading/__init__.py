"""How well prose is read: on labelled passages, and on the bAbI stories."""
