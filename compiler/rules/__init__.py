"""Constraints: bound from their specs, indexed by what they read, and judged against state."""
