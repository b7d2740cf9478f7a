"""A world as one HTML page that works offline: `render` puts its data into the sources in `page/`.

`content.py` gathers that data. Every verdict in it is the engine's, and the page's scripts only
fold effects.
"""

import hashlib
import html
import json
from base64 import b64encode
from importlib.resources import files
from string import Template

from canonlog.engine.reading import Lint
from canonlog.engine.text import dump_json
from canonlog.view.content import content_of
from canonlog.world import World

_SOURCES = files("canonlog.view") / "page"
_LARGEST_EXACT_IN_JAVASCRIPT = 2**53 - 1


def render(world: World, lint: Lint | None = None) -> bytes:
    """Return the page for a world's branch. Raises InputError if its log is too large for one.

    A restricted world's page holds only what its observer sees. With the result of a `lint`, the
    page has that draft and its findings.
    """
    content = content_of(world, lint)
    styles = "\n".join(_sources("styles", ".css").values())
    # An import map lets the scripts stay modules, with no bundler and no second file.
    modules = {name: _data_url(source) for name, source in _sources("scripts", ".js").items()}
    import_map = json.dumps({"imports": modules})
    page = Template((_SOURCES / "index.html").read_text("utf-8")).substitute(
        title=html.escape(content["name"]),
        styles=styles,
        styles_hash=_hash(styles),
        import_map=import_map,
        import_map_hash=_hash(import_map),
        main=modules["main.js"],
        content=_inert_json(content),
    )
    return page.encode()


def _sources(folder: str, suffix: str) -> dict[str, str]:
    found = sorted((_SOURCES / folder).iterdir(), key=lambda source: source.name)
    return {s.name: s.read_text("utf-8") for s in found if s.name.endswith(suffix)}


def _data_url(script: str) -> str:
    return f"data:text/javascript;base64,{b64encode(script.encode()).decode()}"


def _hash(inline: str) -> str:
    return f"sha256-{b64encode(hashlib.sha256(inline.encode()).digest()).decode()}"


def _inert_json(content: object) -> str:
    """Without a `<`, no stored text can end the element that holds it."""
    exact = json.loads(dump_json(content), parse_int=_exact_integer)
    return dump_json(exact).decode().replace("<", "\\u003c")


def _exact_integer(digits: str) -> int | str:
    number = int(digits)
    return number if abs(number) <= _LARGEST_EXACT_IN_JAVASCRIPT else digits
