"""The arguments and options of the book's commands."""

from typing import Annotated

from typer import Argument, Option

from canonlog.engine.book import PlanCheck, Until
from canonlog.engine.reading import Strictness

NodePath = Annotated[
    str,
    Argument(
        metavar="PATH", help="root, arc-1, arc-1/chapter-2 or 2, arc-1/chapter-2/beat-3 or 2.3."
    ),
]

Domain = Annotated[
    str | None, Option(metavar="NAME|FILE", help="For a new world: narrative, manual or your own.")
]
Language = Annotated[
    str | None, Option(metavar="CODE", help="Such as en or pt-BR, if not the premise's.")
]
Avoid = Annotated[list[str] | None, Option(metavar="WORD", help="A word never to use. Repeatable.")]
BeatWords = Annotated[
    int | None, Option(metavar="N", help="The usual length of a beat: 300 to 800, or 600.")
]

Workers = Annotated[
    int | None, Option(metavar="N", help="Calls at once: 8, or 1 with the embedded model.")
]
UntilOption = Annotated[Until, Option("--until", help="Stop after this layer, for review.")]
ProseCheckOption = Annotated[
    Strictness,
    Option("--prose-check", help="Retry prose that breaks its plan, only flag it, or not read it."),
]
PlanCheckOption = Annotated[
    PlanCheck,
    Option("--plan-check", help="Retry a plan that breaks a rule, or drop and flag what does."),
]
MaxTokens = Annotated[int | None, Option(metavar="N", help="The most that this run may use.")]
MaxCost = Annotated[
    float | None, Option(metavar="AMOUNT", help="The most that this run may cost, at your prices.")
]

Frontier = Annotated[str | None, Option(metavar="NAME", help="The model for the Bible and arcs.")]
Mid = Annotated[str | None, Option(metavar="NAME", help="The model for outlines.")]
Fast = Annotated[str | None, Option(metavar="NAME", help="The model that writes and reads beats.")]
