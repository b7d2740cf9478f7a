"""The table formats, a module each. `_FORMATS` in `../files.py` lists them."""
