"""Change a book that is planned or written, and make again only what that breaks."""
