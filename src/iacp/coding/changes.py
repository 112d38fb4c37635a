"""Looks at a checkout's files for a session, and tells the hub what was found: paths, hashes and line ranges."""

import os
from collections.abc import Callable

from iacp.checkout.git import GitError
from iacp.checkout.work import observer
from iacp.checkout.work.activity import UNKNOWN, Activity, agents_of
from iacp.checkout.work.journal import MOST_BYTES, Change, Journal, Loss
from iacp.checkout.work.snapshots import LARGEST_FILE, WorkTree
from iacp.coding.http import Refused
from iacp.coding.reports import as_text
from iacp.coding.session import Session
from iacp.local import names, troubles
from iacp.local.repositories import enabled_around
from iacp.protocol import limits
from iacp.protocol.quoting import label

Json = dict[str, object]


def look(activity: Activity, paths: list[str] | None, deadline: float, tell: Callable[[str, str], None]) -> None:
    """What cannot be protected is said to `tell`, with the kind of trouble."""
    try:
        found = observer.look(activity, paths, deadline)
    except GitError:
        activity.note_scan(has_failed=True)
        raise
    if paths is None:
        activity.note_scan(has_failed=False)
    for path in found.unprotected[:1]:
        sizes = f"{LARGEST_FILE >> 20} MiB for a file and {MOST_BYTES >> 20} MiB for a checkout"
        tell("unkept", f"IACP cannot bring back {label(as_text(path))} if it is lost. It keeps at most {sizes}.")
    if not found.is_whole and len(found.journal.changes) < observer.MOST_FILES:
        text = f"IACP ran out of time as it looked at the changes in {activity.root}."
        tell("untracked", f"{text} Work goes on, and the rest are protected once it has caught up.")
    elif not found.is_whole:
        limit = f"It follows {observer.MOST_FILES:,}, and the rest are not protected"
        tell("crowded", f"{activity.root} has too many uncommitted files for IACP. {limit}. Commit or ignore some.")


def ignored(activity: Activity, paths: list[str], deadline: float) -> set[str]:
    return WorkTree(activity.root, activity.folder, deadline).ignored(paths)


def take_untold(activity: Activity, agent: str, deadline: float) -> list[Loss]:
    """The losses that the agent may have caused, each once."""
    with Journal.locked(activity.folder, deadline) as journal:
        untold = [each for each in journal.open_losses() if agent in agents_of(each.by) and agent not in each.told]
        for loss in untold:
            loss.told.append(agent)
        activity.expect(journal.listeners())
    return untold


def report(session: Session, activity: Activity, deadline: float) -> None:
    """Under the journal's lock, so that the hub hears things once and in order. The rest waits for the next event."""
    with Journal.locked(activity.folder, deadline) as journal:
        paths, losses = journal.unreported[: limits.CHANGED_FILES], journal.unreported_losses()[: limits.LOSSES]
        if paths or losses:
            files = [_file(path, journal.changes.get(path)) for path in paths]
            _post(session, activity, {"files": files, "losses": [*map(_loss, losses)]}, [], deadline)
        del journal.unreported[: len(paths)]
        for loss in losses:
            loss.reported = "restored" if loss.is_restored else "lost"
        activity.expect(journal.listeners())


def present(session: Session, activity: Activity, agents: list[str], deadline: float) -> set[str]:
    """Only the hub knows of a session that has died."""
    return set(agents) - set(_post(session, activity, {}, agents, deadline))


def _post(session: Session, activity: Activity, facts: Json, asked: list[str], deadline: float) -> list[str]:
    """Returns who has left, of those asked about and those in the checkout."""
    found = enabled_around(activity.root) if os.path.isdir(activity.root) else None
    checkout = {**(found or session.repository).as_json(), "root": activity.root}
    own = session.endpoint_of(session.id).agent
    agents = [each for each in dict.fromkeys([*asked, *activity.agents()]) if each != own][: limits.LONGEST_PAGE]
    try:
        answer = session.hub.post(
            "/v1/changes.report", {"checkout": checkout, "agents": agents, **facts}, deadline, False
        )
    except Refused as refusal:
        text = f"{refusal} So agents are not told when their work is lost; `iacp recover` lists it. Upgrade the hub."
        troubles.note("unreported", text, names.fingerprint(session.id))
        return []
    absent = [str(each) for each in answer.get("absent", ())]
    activity.leave(absent)
    return absent


def _file(path: str, change: Change | None) -> Json:
    authors = [
        ({"may_be": agents_of(author)[: limits.AUTHORS]} if author.startswith(UNKNOWN) else {"agent": author})
        | {"lines": ranges[: limits.LINE_RANGES]}
        for author, ranges in (change.by_author() if change else {}).items()
    ]
    return {"path": as_text(path), "hash": change.blob if change else None, "authors": authors[: limits.AUTHORS]}


def _loss(loss: Loss) -> Json:
    parties = {"victims": agents_of(loss.victim)[: limits.AUTHORS], "doers": agents_of(loss.by)[: limits.AUTHORS]}
    paths = [as_text(path) for path in loss.files][: limits.CHANGED_FILES]
    return {"id": loss.id, **parties, "paths": paths, "mishap": loss.is_a_mishap, "restored": loss.is_restored}
