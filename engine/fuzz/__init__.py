"""Look for holes in a domain's rules, by running transactions on a copy of a world in memory."""
