"""GitHub's webhooks: which events say something about a branch, whose branch that is, and which came last.

The signature covers only the body, so nothing that tells a repeat or an order is taken from a header.
"""

from abc import abstractmethod
from collections.abc import Iterator
from typing import Annotated
from urllib.parse import unquote_to_bytes

from pydantic import AfterValidator, AwareDatetime, BaseModel, Field
from starlette.requests import Request

from iacp.hub.access import DEFAULT_WORKSPACE
from iacp.hub.hub import Hub
from iacp.protocol.errors import invalid
from iacp.protocol.fields import Line
from iacp.protocol.identity import parse_name
from iacp.protocol.repositories import repository_name
from iacp.protocol.webhooks import CheckResult, Review
from iacp.rules.webhooks import branches
from iacp.server.operations import body_from

# A check that is pending, cancelled or skipped says nothing either way.
_HAS_PASSED: dict[str | None, bool] = {
    **dict.fromkeys(["success", "neutral"], True),
    **dict.fromkeys(["failure", "error", "timed_out", "startup_failure"], False),
}
_VERDICTS = {"approved": "approved", "changes_requested": "asked for changes to", "commented": "commented on"}
_TEAM = ("OWNER", "MEMBER", "COLLABORATOR")


async def receive(hub: Hub, request: Request) -> str:
    try:
        workspace = parse_name(request.query_params.get("workspace", DEFAULT_WORKSPACE))
    except ValueError as error:
        raise invalid("workspace", str(error)) from None
    body = await body_from(request.receive)
    signature = request.headers.get("x-hub-signature-256", "").removeprefix("sha256=")
    caller = await hub.access.authenticate_signature(workspace, body, signature)
    if (event := request.headers.get("x-github-event", "")) == "ping":
        return f"The secret is right. Checks and reviews will go to the workspace {workspace}."
    outcomes = [await hub.take_in(caller, branches.report, each) for each in translate(event, body)]
    return " ".join(outcomes) or "Ignored: it is no result of a check, and no review, on a known branch."


def translate(event: str, body: bytes) -> list[CheckResult | Review]:
    if body.startswith(b"payload="):  # GitHub's default content type is a form.
        body = unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
    return list(_EVENTS[event].model_validate_json(body).news()) if event in _EVENTS else []


class _Repository(BaseModel):
    name: Annotated[Line, AfterValidator(repository_name)] = Field(alias="html_url")
    default_branch: str | None = None
    private: bool = False


class _Event(BaseModel):
    action: str = ""
    repository: _Repository

    @abstractmethod
    def news(self) -> Iterator[CheckResult | Review]: ...


class _WorkflowRun(BaseModel):
    workflow_id: int
    name: str | None = None
    event: str
    conclusion: str | None
    head_repository: _Repository | None
    head_branch: Line | None
    head_sha: str
    run_number: int
    run_attempt: int = 1
    html_url: str


class _WorkflowRunEvent(_Event):
    """GitHub Actions, a whole workflow at a time."""

    workflow_run: _WorkflowRun

    def news(self) -> Iterator[CheckResult]:
        run, base = self.workflow_run, self.repository
        if not (self.action == "completed" and run.conclusion in _HAS_PASSED and run.head_repository):
            return
        # A fork has a `main` too.
        is_default = run.head_repository.name == base.name and run.head_branch == base.default_branch
        # A schedule or a comment also runs on the default branch, and is no test of its commit.
        if run.head_branch and (run.event == "push" or (run.event == "pull_request" and not is_default)):
            yield CheckResult(
                repo=run.head_repository.name,
                branch=run.head_branch,
                subject=f"workflow {run.workflow_id} {run.event}",
                order=[run.run_number, run.run_attempt],
                url=run.html_url,
                name=run.name or "workflow",
                commit=run.head_sha,
                has_passed=_HAS_PASSED[run.conclusion],
                is_of_default_branch=is_default,
            )


class _App(BaseModel):
    id: int
    slug: str = ""


class _CheckSuite(BaseModel):
    id: int = 0
    head_branch: Line | None = None


class _CheckRun(BaseModel):
    id: int
    name: Line
    app: _App | None
    check_suite: _CheckSuite
    conclusion: str | None
    completed_at: AwareDatetime | None
    head_sha: str
    html_url: str


class _CheckRunEvent(_Event):
    """Other apps. A commit has one suite of each, and that of a fork's commit has no branch."""

    check_run: _CheckRun

    def news(self) -> Iterator[CheckResult]:
        run, branch = self.check_run, self.check_run.check_suite.head_branch
        # The jobs of Actions come here too, and do not say whether their branch is a fork's.
        if self.action != "completed" or run.app is None or run.app.slug == "github-actions":
            return
        if branch and run.completed_at and run.conclusion in _HAS_PASSED:
            yield CheckResult(
                repo=self.repository.name,
                branch=branch,
                subject=f"check {run.app.id} {run.name}",
                order=[run.check_suite.id, run.id, int(run.completed_at.timestamp())],
                url=run.html_url,
                name=run.name,
                commit=run.head_sha,
                has_passed=_HAS_PASSED[run.conclusion],
                is_of_default_branch=branch == self.repository.default_branch,
            )


class _Commit(BaseModel):
    sha: str | None


class _Branch(BaseModel):
    name: Line
    commit: _Commit


class _StatusEvent(_Event):
    """Commit statuses. `branches` all contain the commit, which speaks only for those that it is the head of."""

    id: int
    context: Line
    state: str
    sha: str
    target_url: str | None
    branches: list[_Branch]

    def news(self) -> Iterator[CheckResult]:
        for branch in self.branches:
            if branch.commit.sha == self.sha and self.state in _HAS_PASSED:
                yield CheckResult(
                    repo=self.repository.name,
                    branch=branch.name,
                    subject=f"status {self.context}",
                    order=[self.id],
                    url=self.target_url or "",
                    name=self.context,
                    commit=self.sha,
                    has_passed=_HAS_PASSED[self.state],
                    is_of_default_branch=branch.name == self.repository.default_branch,
                )


class _User(BaseModel):
    login: Line


class _Head(BaseModel):
    ref: Line
    repo: _Repository | None


class _PullRequest(BaseModel):
    number: int
    state: str
    user: _User | None
    head: _Head


class _Review(BaseModel):
    id: int
    user: _User | None
    author_association: str
    state: str
    body: str | None
    html_url: str


class _ReviewEvent(_Event):
    review: _Review
    pull_request: _PullRequest

    def news(self) -> Iterator[Review]:
        review, pull = self.review, self.pull_request
        if not (self.action in ("submitted", "dismissed") and pull.state == "open" and pull.head.repo and review.user):
            return
        is_dismissed = self.action == "dismissed"
        is_on_team = self.repository.private or review.author_association in _TEAM
        # A teammate's comments add up. A verdict replaces their last, as does whatever a stranger says.
        about = review.id if is_on_team and review.state == "commented" else review.user.login
        yield Review(
            repo=pull.head.repo.name,
            branch=pull.head.ref,
            subject=f"review {pull.number} {about}",
            order=[review.id, is_dismissed],
            url=review.html_url,
            reviewer=review.user.login,
            verdict=None if is_dismissed else _VERDICTS.get(review.state),
            text=review.body or "",
            # An agent's own reply to a comment comes back as a review by the author.
            asks_for_work=is_on_team and review.state != "approved" and review.user != pull.user,
        )


_EVENTS: dict[str, type[_Event]] = {
    "workflow_run": _WorkflowRunEvent,
    "check_run": _CheckRunEvent,
    "status": _StatusEvent,
    "pull_request_review": _ReviewEvent,
}
