"""The embedded model: fetched once, converted, and served on loopback from this process."""
