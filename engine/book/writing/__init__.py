"""Level 3: the prose of a beat, and its checks. Start at writer.py."""
