"""What monitoring and code hosts report, in no vendor's terms. An endpoint translates each webhook into one of these.

Anyone may have written the texts, and they may be of any length.
"""

from datetime import datetime

from iacp.protocol.records import Record


class Alert(Record):
    name: str
    summary: str
    is_critical: bool
    since: datetime


class AlertGroup(Record):
    """All that is `firing` in one of its sender's groups. It holds for `ttl` seconds, unless it is sent again."""

    key: str
    firing: list[Alert]
    ttl: float


class BranchNews(Record):
    """Of two with the same `subject` on one branch, the one that is later in `order` replaces the other."""

    repo: str
    branch: str
    subject: str
    order: list[int]
    url: str


class CheckResult(BranchNews):
    name: str
    commit: str
    has_passed: bool
    is_of_default_branch: bool


class Review(BranchNews):
    """`verdict` is a phrase such as `approved`, or None once the review is dismissed.

    It `asks_for_work` if it is no approval, and is by someone on the team other than the author.
    """

    reviewer: str
    verdict: str | None
    text: str
    asks_for_work: bool
