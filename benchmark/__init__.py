"""Benchmarks of accuracy and speed. Nothing else in canonlog imports them.

Start at `commands.py`, which names the module behind each `canonlog bench` command.
"""
