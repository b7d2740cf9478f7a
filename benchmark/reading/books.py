"""The books with planted errors: read a folder of them, or build the held-out ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from canonlog.benchmark.reading.steps import make_folder
from canonlog.engine.errors import InputError
from canonlog.engine.text import new_file, read_text

RECIPES = Path(__file__).parent / "held_out"


class Planted(BaseModel):
    """An error or a decoy, and its words in the planted draft."""

    kind: str = "decoy"
    line: int
    quote: str
    why: str


class AnswerKey(BaseModel):
    """What was planted in a draft."""

    errors: list[Planted]
    decoys: list[Planted]


class _Edit(BaseModel):
    old: str
    new: str


class _Recipe(AnswerKey):
    """`canon` and `draft` are the first and last lines of each in the `source` file."""

    source: str
    canon: tuple[int, int]
    draft: tuple[int, int]
    edits: list[_Edit]


K = TypeVar("K", bound=AnswerKey)


@dataclass(frozen=True)
class PlantedBook:
    """A folder with canon.txt, the next chapter as clean.txt and planted.txt, and key.json."""

    folder: Path
    key: AnswerKey

    @property
    def name(self) -> str:
        return self.folder.name

    def file(self, part: str) -> Path:
        """Give the path of `canon`, `clean` or `planted`."""
        return self.folder / f"{part}.txt"


def books_in(folder: Path, names: Sequence[str] = ()) -> list[PlantedBook]:
    """List a folder's books, or only those named."""
    keys = {file.parent.name: file for file in sorted(folder.glob("*/key.json"))}
    if not keys:
        raise InputError(f"{folder} holds no book: each is a folder with a key.json")
    if unknown := [name for name in names if name not in keys]:
        raise InputError(f"--book takes {', '.join(keys)}, and not {unknown[0]}")
    chosen = (file for name, file in keys.items() if name in names or not names)
    return [PlantedBook(file.parent, _read(AnswerKey, file)) for file in chosen]


def build_held_out(sources: Path, folder: Path, recipes: Path = RECIPES) -> list[PlantedBook]:
    """Cut each held-out book from its novel, and plant its errors."""
    for file in sorted(recipes.glob("*.json")):
        recipe = _read(_Recipe, file)
        lines = read_text(sources / recipe.source).split("\n")
        canon, clean = ("\n".join(lines[a - 1 : b]) + "\n" for a, b in (recipe.canon, recipe.draft))
        planted = clean
        for edit in recipe.edits:
            if planted.count(edit.old) != 1:
                raise InputError(f"{sources / recipe.source} is not the edition in NLTK's data")
            planted = planted.replace(edit.old, edit.new)
        texts = {"canon.txt": canon, "clean.txt": clean, "planted.txt": planted}
        make_folder(folder / file.stem)
        for name, text in (texts | {"key.json": read_text(file)}).items():
            with new_file(folder / file.stem / name) as stream:
                stream.write(text.encode())
    return books_in(folder, [file.stem for file in recipes.glob("*.json")])


def _read(shape: type[K], file: Path) -> K:
    try:
        return shape.model_validate_json(read_text(file))
    except ValidationError as invalid:
        first = invalid.errors()[0]
        where = "".join(f"{part}: " for part in first["loc"])
        raise InputError(f"{file} is not a key: {where}{first['msg']}") from None
