"""Strict Open XML, which openpyxl does not read: a workbook under other namespaces."""

import io
import re
import shutil
import zipfile
from typing import IO

_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_USUAL = rb"http://schemas.openxmlformats.org/\1/2006/"
# Namespaces are declared where a part begins.
_OPENING = 2**20


def transitional(stream: IO[bytes]) -> IO[bytes]:
    """A Strict workbook as a copy in the usual namespaces, and any other as it is."""
    with zipfile.ZipFile(stream) as source:
        relations = (name for name in source.namelist() if name.endswith("workbook.xml.rels"))
        if not any(_STRICT.search(source.read(name)) for name in relations):
            return stream
        copy = io.BytesIO()
        with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
            for name in source.namelist():
                with source.open(name) as old, target.open(name, "w", force_zip64=True) as new:
                    new.write(_STRICT.sub(_USUAL, old.read(_OPENING)))
                    shutil.copyfileobj(old, new)
    return copy
