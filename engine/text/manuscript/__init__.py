"""From the files of a manuscript to its chapters, paragraphs, sentences and words."""
