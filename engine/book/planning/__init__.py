"""Levels 0 to 2: draft the Bible, arcs and outlines, and compile them. Start at planner.py."""
