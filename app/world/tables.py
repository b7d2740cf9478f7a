"""The methods of `World` that take spreadsheets in and out, and those that need no world yet."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from canonlog.world.base import At, OnProgress, PathLike, WorldBase, ignore

if TYPE_CHECKING:
    from canonlog.engine.tables import ImportReport, InferredDomain


class TableMethods(WorldBase):
    """The part of `World` that imports and exports."""

    def import_tables(
        self, *files: PathLike, on_progress: OnProgress = ignore, **options: Any
    ) -> "ImportReport":
        """Load tables, all or nothing. The options are the fields of `ImportOptions`.

        Faulty rows give a report that is not `ok`. A file that cannot be read raises InputError.
        """
        from canonlog.engine.tables import ImportOptions, import_tables

        paths = list(map(Path, files))
        return import_tables(self._ledger, paths, ImportOptions(**options), on_progress)

    def export(
        self,
        path: PathLike,
        *,
        types: Sequence[str] = (),
        where: Sequence[str] = (),
        at: At = None,
        file_format: str | None = None,
        force: bool = False,
    ) -> dict[str, int]:
        """Write entities as a table, and return the number of rows of each type.

        Without `force`, raises InputError rather than replace a file that canonlog did not write.
        """
        from canonlog.engine.tables import export

        return export(
            self._ledger,
            Path(path),
            types=types,
            where=where,
            at=self._seq(at),
            file_format=file_format,
            force=force,
        )


def import_new_world(
    path: PathLike, *files: PathLike, on_progress: OnProgress = ignore, **options: Any
) -> "ImportReport":
    """Create a world to fit some tables, and import them. If that fails, no world is left."""
    from canonlog.engine.tables import ImportOptions, import_as_new_world

    return import_as_new_world(path, list(map(Path, files)), ImportOptions(**options), on_progress)


def draft_domain(
    *files: PathLike, on_progress: OnProgress = ignore, **options: Any
) -> "InferredDomain":
    """Infer a domain from tables: its `document`, its `text` in YAML, and its `diagnostics`."""
    from canonlog.engine.tables import ImportOptions, infer

    return infer(list(map(Path, files)), ImportOptions(**options), on_progress)


def infer_domain(*files: PathLike, **options: Any) -> dict[str, Any]:
    """Return the domain that tables suggest, for `World.create`. It takes an import's options."""
    return draft_domain(*files, **options).document
