"""The table formats, a module each. `TABLE_FORMATS` in `../files.py` lists them."""
