"""From the author's order to a revised book."""

from collections.abc import Callable, Sequence

from canonlog.compiler import Diagnostic, Invalid
from canonlog.engine.book import layout
from canonlog.engine.book.plan import MAX_BEATS
from canonlog.engine.book.planning.asking import Asker
from canonlog.engine.book.planning.slots import require_outlines
from canonlog.engine.book.revising import own_text
from canonlog.engine.book.revising.pending_revision import RevisionRequest, close_revision
from canonlog.engine.book.revising.publishing import Revised, edits_of, publish
from canonlog.engine.book.revising.replanning import Replanner
from canonlog.engine.book.revising.story import Story
from canonlog.engine.book.state import BookState
from canonlog.engine.book.tree import Tree
from canonlog.engine.book.wording import checked_wish
from canonlog.engine.book.writing.assignment import is_outdated
from canonlog.engine.errors import InputError, ModelError, RejectedError


def order_for(tree: Tree, where: str, wish: str | None) -> RevisionRequest:
    """With no `wish`, for the revision that the author's text of a beat implies."""
    node, book = tree.locate(where), tree.book
    if node.level < 2:
        raise InputError(f"a beat or a chapter is revised; `book redo` plans {node.path} anew")
    require_outlines(book)
    beats = tree.beats(node.path)
    if len(beats) > MAX_BEATS:
        raise InputError(f"{node.path} has over {MAX_BEATS} beats: revise them one at a time")
    if book.scenes[beats[0].path].seq is None:
        chapter = layout.parent_of(beats[0].path)
        raise InputError(f"{beats[0].path} has lost its event: `book redo` plans {chapter} anew")
    if wish is None:
        is_offered = own_text.report(book, node.path).implied and not is_outdated(book, node.path)
        if not is_offered:
            raise InputError(f"`book edit` has found no other plan in the text of {node.path}")
    elif not (wish := checked_wish(wish, "the wish").strip()):
        raise InputError("say what should happen instead")
    return RevisionRequest(node.path, wish)


def revise(
    book: BookState,
    order: RevisionRequest,
    asker: Callable[[str], Asker],
    on_plan: Callable[[str, Sequence[Diagnostic]], None],
) -> Revised:
    """The order stays pending only after a failure that another try could get past."""
    story, ledger = Story(book), book.ledger
    try:
        require_outlines(book)
        Replanner(story, asker, on_plan).carry_out(order)
        with ledger.store.writing():
            revised = publish(book, edits_of(story))
            if order.wish is None:
                own_text.settle(revised, order.path)
            close_revision(ledger)
    except Invalid as invalid:
        close_revision(ledger)
        message = f"the book is as it was, since the model gave no usable reply: {invalid}"
        raise ModelError(message) from None
    except (InputError, RejectedError):
        close_revision(ledger)
        raise
    return Revised.of(revised, book)
