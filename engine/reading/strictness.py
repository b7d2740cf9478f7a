"""What becomes of prose that is at odds with its changes."""

from enum import StrEnum


class Strictness(StrEnum):
    BLOCK = "block"
    FLAG = "flag"
    OFF = "off"
