"""Dice that follow from a seed, so that the compiler needs no source of chance."""

import re
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

from canonlog.compiler.diagnostics import Fault
from canonlog.compiler.values import Value, show

MAX_DICE = 100
MAX_SIDES = 1_000_000

_TERM = r"(\d{0,7})d(\d{1,7})|(\d{1,9})"
_NOTATION = re.compile(rf"(?:{_TERM})(?:[+-](?:{_TERM})){{0,9}}", re.ASCII)


@dataclass(frozen=True, slots=True)
class Roll:
    """One throw: what was thrown, the face of each die, and the result."""

    dice: str
    faces: tuple[int, ...]
    total: int

    def __str__(self) -> str:
        return f"{self.dice} = {self.total} ({', '.join(map(str, self.faces))})"

    def to_json(self) -> dict[str, Any]:
        """Give it as the log stores it."""
        return {"dice": self.dice, "faces": list(self.faces), "total": self.total}


def parse_dice(notation: Value) -> tuple[list[int], int]:
    """Read `2d6+1` as each die's sides, negative to subtract it, and a bonus. Raises a Fault."""
    text = "".join(notation.lower().split()) if isinstance(notation, str) else ""
    if "d" not in text or not _NOTATION.fullmatch(text):
        raise Fault("wrong-type", f"{show(notation)} is not a throw", 'write "d20" or "2d6+1"')
    dice: list[int] = []
    bonus = 0
    for sign, times, sides, plain in re.findall(rf"([+-]?)(?:{_TERM})", text):
        if plain:
            bonus += int(sign + plain)
        elif len(dice) + int(times or 1) <= MAX_DICE and 1 <= int(sides) <= MAX_SIDES:
            dice += [int(sign + sides)] * int(times or 1)
        else:
            message = f"a throw has at most {MAX_DICE} dice, of 1 to {MAX_SIDES:,} sides"
            raise Fault("too-large", message)
    return dice, bonus


class Dice:
    """The dice of one transaction."""

    def __init__(self, seed: str) -> None:
        self.rolls: list[Roll] = []
        self._seed = seed
        self._thrown = 0
        self._latest: dict[object, int] = {}
        self._is_stopped = False

    def roll(self, notation: Value, thrower: object) -> int | None:
        """Roll dice and give their total. `thrower` stands for the place that asks."""
        if self._is_stopped:
            return self._latest.get(thrower)
        dice, bonus = parse_dice(notation)
        faces = tuple(map(self._face, dice))
        total = self._latest[thrower] = sum(faces) + bonus
        self.rolls.append(Roll(notation, faces, total))
        return total

    def stop(self) -> None:
        """Make each place repeat its last result, as the evidence for a failure needs."""
        self._is_stopped = True

    def _face(self, sides: int) -> int:
        drawn = sha256(f"{self._seed} {self._thrown}".encode()).digest()
        self._thrown += 1
        face = int.from_bytes(drawn) % abs(sides) + 1
        return face if sides > 0 else -face
