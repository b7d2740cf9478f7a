"""Read the files of a manuscript as chapters and paragraphs.

Each of the `formats` gives `blocks`. `headings` and `outline` find the headings among them,
`sections` tells the story from the matter around it, and `chapters` is the way in.
"""
