from pathlib import Path

import pytest

from canonlog import World
from tests.support.novel import SCRIPT, manuscript
from tests.support.reader import reading


@pytest.fixture
def read(cli, endpoint):
    """Runs `ingest` or `lint` on a manuscript of these chapters, with a scripted reader."""
    endpoint.script(reading(SCRIPT, unreal=["Years before"]))

    def read(command, *chapters, flags=(), file="book.md", world="novel.db", first=1):
        Path(file).write_text(manuscript(chapters, first), "utf-8")
        endpoint.requests.clear()
        return cli(command, world, file, "--json", *endpoint.flags, *flags)

    return read


@pytest.fixture
def novel():
    """Opens novel.db, on whichever branch is then current."""
    opened = []
    yield lambda: (opened.append(World.open("novel.db")), opened[-1])[1]
    for world in opened:
        world.close()
