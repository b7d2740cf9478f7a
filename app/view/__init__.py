"""A world as one HTML page that works offline."""
