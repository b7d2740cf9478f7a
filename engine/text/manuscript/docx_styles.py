"""What a Word file's formatting means: a heading, a contents entry, or text that was cut."""

import re
from xml.etree.ElementTree import Element

from canonlog.engine.text.manuscript.blocks import Cut

_HEADING = re.compile(r"heading ?([1-9])?|chapter(?: ?(?:title|heading|name|number))?")
_BODY_LEVEL = 9
_CUTS = {"vanish": Cut.HIDDEN, "strike": Cut.STRUCK, "dstrike": Cut.STRUCK}


class Styles:
    def __init__(self, part: Element) -> None:
        self._by_id = {style.get("styleId"): style for style in part.iter("style")}

    def level_of(self, paragraph: Element) -> int | None:
        """Give the level that Word's outline has it at, or that its style implies."""
        styles = self._lineage(paragraph, "pPr/pStyle")
        for source in (paragraph, *styles):
            level = _value(source, "pPr/outlineLvl")
            if level and int(level) < _BODY_LEVEL:
                return int(level) + 1
            if named := _HEADING.fullmatch(_name(source)):
                return int(named[1] or 1)
            if level:
                return None
        return 1 if _is_on(styles, "pPr/pageBreakBefore") else None

    def is_contents(self, paragraph: Element) -> bool:
        return any(_name(s).startswith("toc") for s in self._lineage(paragraph, "pPr/pStyle"))

    def cut_of(self, run: Element, paragraph: Element) -> Cut | None:
        sources = [run, *self._lineage(run, "rPr/rStyle"), *self._lineage(paragraph, "pPr/pStyle")]
        return next((cut for tag, cut in _CUTS.items() if _is_on(sources, f"rPr/{tag}")), None)

    def _lineage(self, element: Element, reference: str) -> list[Element]:
        """List its style, the style that one is based on, and so on."""
        found: dict[str, Element] = {}
        style_id = _value(element, reference)
        while style_id and style_id not in found:
            found[style_id] = self._by_id.get(style_id, Element("style", styleId=style_id))
            style_id = _value(found[style_id], "basedOn")
        return list(found.values())


def _name(style: Element) -> str:
    return (_value(style, "name") or style.get("styleId", "")).casefold()


def _value(element: Element, path: str) -> str | None:
    found = element.find(path)
    return None if found is None else found.get("val", "")


def _is_on(sources: list[Element], path: str) -> bool:
    """Take a switch from the first source that sets it."""
    values = (value for source in sources if (value := _value(source, path)) is not None)
    return next(values, "off") not in ("0", "false", "off")
