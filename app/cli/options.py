"""The arguments and options that commands in several modules take."""

from dataclasses import dataclass
from typing import Annotated

from typer import Argument, Option

from canonlog.world import World

WorldName = Annotated[
    str, Argument(metavar="WORLD", help="A world's file, or its postgresql:// URL.")
]
Branch = Annotated[
    str | None, Option(metavar="NAME", help="The branch to use, if not the current.")
]
At = Annotated[str | None, Option(metavar="SEQ|ch:N", help="As after this event or chapter.")]
By = Annotated[str, Option(metavar="WHO", help="Who makes the change. Rules read it as $by.")]
ByOrDefault = Annotated[
    str | None, Option(metavar="WHO", help="Who rules see as $by. A model is model:NAME.")
]
Role = Annotated[
    str | None, Option(metavar="NAME", help="Do and see only what this role may, as --by.")
]
Viewpoint = Annotated[
    str | None, Option("--as", metavar="CHAR", help="Leave out the secrets that this one lacks.")
]
Now = Annotated[
    str | None, Option(metavar="TIME", help="What rules read as now, if not the present.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Report what would happen, and write nothing.")]
AllowViolations = Annotated[
    bool, Option("--allow-violations", help="Admit what breaks constraints; `audit` lists it.")
]
Force = Annotated[
    bool, Option("--force", help="Replace a file that canonlog did not write, or that was edited.")
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="If not Unicode or Windows-1252: cp1251 or gbk, say.")
]
Where = Annotated[
    list[str] | None,
    Option(metavar="CONDITION", help="Such as size>=3 or owner.name~lee. All must hold."),
]

ModelName = Annotated[
    str | None,
    Option("--model", metavar="NAME", help="A model of the endpoint, or `local` for the embedded."),
]
BaseUrl = Annotated[str | None, Option(metavar="URL", help="An OpenAI-compatible endpoint.")]
Timeout = Annotated[
    float | None,
    Option("--timeout", metavar="SECONDS", min=0.01, max=86_400, help="The wait for one reply."),
]


@dataclass
class WriteOptions:
    """The options of a change that needs no model. Their names are `World`'s keywords."""

    dry_run: DryRun = False
    allow_violations: AllowViolations = False
    by: By = "user"


@dataclass
class ObserverOptions:
    """The options that say who is looking."""

    role: Role = None
    by: Annotated[str, Option(metavar="WHO", help="Who has the role.")] = "user"
    viewpoint: Viewpoint = None

    def of(self, world: World) -> World:
        """Return the world as they see it."""
        if self.role is None and self.viewpoint is None:
            return world
        return world.for_a_reader(self.role, self.by, self.viewpoint)


@dataclass
class ModelOptions:
    """The options that choose a model. Their names are `World`'s keywords."""

    model: ModelName = None
    base_url: BaseUrl = None
    timeout: Timeout = None
