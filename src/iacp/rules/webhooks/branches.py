"""Checks and reviews are mail to the agents on their branch. A default branch that fails is a note instead."""

from datetime import timedelta

from iacp.protocol.limits import fitted
from iacp.protocol.quoting import label
from iacp.protocol.webhooks import BranchNews, CheckResult, Review
from iacp.rules import notes, wording
from iacp.rules.entries import BranchNewsEntry, Notice
from iacp.rules.mail import delivery
from iacp.rules.mail.kinds import SUPERSEDED
from iacp.rules.world import World

# A check that has been renamed or removed never passes again.
RED_LASTS = timedelta(days=7)
MOST_FAILURES = 100
MOST_IN_A_NOTE = 3
NAME_BYTES = 80
URL_BYTES = 200
REVIEW_BYTES = 1_000


def report(world: World, news: CheckResult | Review) -> str:
    name = f"{news.repo} {news.branch} {news.subject}"
    last = world.find(BranchNewsEntry, name) or BranchNewsEntry(name=name)
    if news.order <= last.order:
        return "Ignored: this, or something newer, has come before."
    for notice in last.messages:
        delivery.withdraw_outdated(world, world.state.items_about[notice], SUPERSEDED)
    entry = BranchNewsEntry(name=name, order=news.order)
    if isinstance(news, Review):
        sent = _tell_of_review(world, news)
    elif news.is_of_default_branch:
        world.put(entry)
        return _update_note(world, news)
    else:
        sent = _tell_of_check(world, news, last.has_failed)
        entry = entry.but(has_failed=not news.has_passed)
    world.put(entry.but(messages=sent))
    return f"Agents told: {len(sent)}."


def _tell_of_check(world: World, check: CheckResult, had_failed: bool) -> list[int]:
    what = f"The check {wording.gist(check.name, NAME_BYTES)}"
    where = f"on your branch {label(check.branch)}, at commit {label(check.commit[:7])}"
    if check.has_passed:
        return _tell(world, check, "branch_news", f"{what} passes again {where}.") if had_failed else []
    step = "If your work broke it, fix that. Otherwise tell your user."
    return _tell(world, check, "check_failed", f"{what} failed {where}.{_link(check)} {step}")


def _tell_of_review(world: World, review: Review) -> list[int]:
    if review.verdict is None:
        return []
    reviewer = wording.gist(review.reviewer, NAME_BYTES)
    said = f" They wrote: {wording.gist(review.text, REVIEW_BYTES)}" if review.text else ""
    text = f"The reviewer {reviewer} {review.verdict} your branch {label(review.branch)}.{_link(review)}{said}"
    # The hub cannot tell whose account that is, so a reviewer is nobody's own person.
    kind: Notice = "review_to_answer" if review.asks_for_work else "branch_news"
    return _tell(world, review, kind, text, on_behalf_of=f"the reviewer {reviewer}")


def _tell(world: World, news: BranchNews, kind: Notice, text: str, on_behalf_of: str | None = None) -> list[int]:
    there = [each for each in world.state.agents_in[news.repo] if each.checkout and each.checkout.branch == news.branch]
    sent = [delivery.notify(world, agent.id, kind, text, on_behalf_of=on_behalf_of) for agent in there]
    return list(filter(None, sent))


def _link(news: BranchNews) -> str:
    return f" Details: {wording.gist(news.url, URL_BYTES)}." if news.url else ""


def _update_note(world: World, check: CheckResult) -> str:
    """The failures are kept in the note, so whoever clears it is rid of them."""
    key = f"red/{check.repo}"
    note = world.state.notes.get(key)
    failures = dict(note.failures) if note else {}
    if not check.has_passed:
        # The first failure says where it broke, and those that follow are no news.
        facts = filter(None, [check.commit[:7], fitted(check.url, URL_BYTES)])
        failures.setdefault(check.subject, f"{fitted(check.name, NAME_BYTES)} (since {', '.join(facts)})")
        expires_at = world.now + RED_LASTS
    elif note and failures.pop(check.subject, None):
        expires_at = note.expires_at or world.now + RED_LASTS
    else:
        return "Nothing has changed."
    if note and not failures:
        notes.clear(world, note, world.actor)
        return "The default branch is green."
    value = f"The branch {check.branch} is red. Failing: {notes.listing(list(failures.values()), MOST_IN_A_NOTE)}"
    failures = dict(list(failures.items())[-MOST_FAILURES:])
    notes.set_for_webhook(world, key, value, world.actor, channel=check.repo, failures=failures, expires_at=expires_at)
    return "The default branch is red."
