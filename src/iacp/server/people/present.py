"""Bringing a view up to date, as is done whenever its widget is opened, reloaded or pressed."""

from collections.abc import Iterator
from contextlib import contextmanager

from iacp.protocol import operations as ops
from iacp.protocol.errors import Refusal
from iacp.server.people import decisions, views
from iacp.server.people.views import Basis, Conflict, Overview, Question, Row
from iacp.server.tools.context import call

MOST_AGENTS = 50


async def update_overview(view: Overview) -> None:
    """Rows keep their places and numbers, and new ones follow."""
    attention = await call(ops.attention_get())
    needs = {views.row(0, need).subject: need for need in attention.needs}
    rows = []
    for row in view.rows:
        if need := needs.pop(row.subject, None):
            rows.append(views.row(row.number, need, row.is_unfolded).model_copy(update={"at_first": row.at_first}))
            continue
        with _unless_pruned():
            await _close(row, is_list_whole=not attention.more)
        if row.outcome:
            rows.append(row)
    view.rows, view.more = [*rows, *(views.row(0, need) for need in needs.values())], attention.more
    await update_agents(view)


async def _close(row: Row, is_list_whole: bool) -> None:
    """Gives an outcome to a row that the hub no longer lists, unless it may be among those that were left out."""
    if row.id is None:
        row.outcome = row.outcome or ("No longer stuck." if is_list_whole and row.key else None)
    elif row.kind == "conflict":
        row.outcome = row.outcome or decisions.outcome_of_conflict(await call(ops.leases_get(id=row.id)))
    else:
        question = await decisions.message(row.id)
        # An answer stays under the words that it answered, whatever they are changed to later.
        if question.deleted or (row.outcome is None and question.revision != row.shows.revision):
            row.title = views.cut(views.asked(question))
        row.outcome = row.outcome or await decisions.outcome_of_question(question)


async def update_agents(view: Overview) -> None:
    found = await call(ops.agents_statuses(limit=MOST_AGENTS))
    view.agents, view.pauses = [views.agent_line(each) for each in found.statuses], [each.text for each in found.pauses]
    view.counts = dict(found.counts.items())


async def update_question(view: Question) -> None:
    if view.outcome:
        # An answer stays under the words that it answered, unless they are deleted.
        with _unless_pruned():
            if (question := await decisions.message(view.id)).deleted:
                view.text, view.options = views.asked(question), []
        return
    question = await decisions.message(view.id)
    if question.revision != view.shows.revision:
        view.draft = ""  # It was the answer to other words.
    view.text, view.options, view.shows = views.asked(question), question.options, Basis(revision=question.revision)
    view.context = f"{views.since(question.at)} ago, in {question.channel}" + " · edited" * bool(question.edited_at)
    view.outcome = await decisions.outcome_of_question(question)


async def update_conflict(view: Conflict) -> None:
    found, needs = await call(ops.leases_get(id=view.lease)), (await call(ops.attention_get())).needs
    titles = (need.title for need in needs if need.lease and need.lease.id == view.lease)
    view.title = next(titles, f"A lease of {found.lease.holder}")
    view.facts = views.standing(found.lease, found.waiters)
    view.shows = Basis(waiters=[each.id for each in found.waiters])
    view.outcome = decisions.outcome_of_conflict(found)


@contextmanager
def _unless_pruned() -> Iterator[None]:
    """A view can outlast the hub's history."""
    try:
        yield
    except Refusal as refusal:
        if refusal.code != "not_found":
            raise
