"""Levels 0 to 2: the Bible, arcs and outlines, compiled before any prose exists."""
