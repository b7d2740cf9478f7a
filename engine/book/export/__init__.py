"""The finished text as Markdown, EPUB or DOCX."""
