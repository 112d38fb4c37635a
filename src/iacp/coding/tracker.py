"""Keeps track of a session's work: it notes each tool call, and has the files looked at before and after.

An agent that is alone in its checkout has only its calls noted. The files are looked at when its turn ends, or when
another agent comes. Nothing here may stop the agent: a look that fails is a trouble for its person.
"""

import os

from iacp.checkout.work.activity import Activity, Call
from iacp.checkout.work.reads import Reads
from iacp.coding.tool_call import Part, ToolCall, activity_of
from iacp.local import home, names, troubles
from iacp.local.home import LocalError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import TypeVar

    from iacp.checkout.work.commits import Commits
    from iacp.coding.contract import HookEvent
    from iacp.coding.guard import Denial
    from iacp.coding.session import Session

    T = TypeVar("T")

# Of the hook's time, so much is left for the hub.
_RESERVE = 0.45
_SPARING = ("add", "commit", "commit_all", "amend", "unstash", "drop")


class Tracker:
    """For one event. `news` is for the model, also if the hub then fails to answer."""

    def __init__(self, session: "Session", deadline: float) -> None:
        self.news: list[str] = []
        self.has_written = False
        self._session = session
        self._deadline = deadline
        self._agent = session.endpoint_of(session.id).agent or ""
        self._here = activity_of(session.repository.checkout.root)
        self._reads = Reads(self._here, self._agent)
        self._has_peers = bool(self._safely(lambda: self._here.arrive(self._agent)))

    def foresee(self, event: "HookEvent", folder: str) -> "tuple[ToolCall, Denial | None]":
        call = ToolCall(self._session.repository, event, folder, is_thorough=self._has_peers)
        if call.plan and "git" in event.command:
            call.sweeps = self._safely(lambda: call.plan.sweeps(self._deadline - _RESERVE) if call.plan else []) or []
        for part in call.parts.values():
            self._safely(lambda part=part: self._look_before(call, part))  # type: ignore[misc]
        if not (call.sweeps or any(part.is_watched for part in call.parts.values())):
            return call, None
        from iacp.coding.guard import Guard

        return call, self._safely(Guard(self._session, self._agent, call, self._deadline).denial)

    def begin(self, call: ToolCall) -> None:
        self._safely(lambda: self._begin(call))

    def catch_up(self, event: "HookEvent", folder: str, predecessor: str | None) -> None:
        """With the end of a call, or of all that are still open at either end of a turn."""
        if predecessor:
            self._safely(lambda: self._succeed(predecessor))
        self._safely(lambda: self._end(event, folder))

    def _look_before(self, call: ToolCall, part: Part) -> None:
        activity, files = part.activity, [path for path in part.writes if not path.endswith("/")]
        has_peers = self._has_peers if part is call.own else bool(set(activity.agents()) - {self._agent})
        # `iacp` itself may run in a sandbox that lets it read our folder, but not bring it up to date.
        is_risky = any(each.action not in _SPARING for each in call.sweeps) or "iacp " in call.event.command
        is_first = part.is_wide and part is call.own and activity.is_turns_first(self._agent)
        if is_first or (part.is_wide and is_risky) or (has_peers and (part.is_wide or call.sweeps)):
            part.is_watched = has_peers or is_risky
            self._look(activity, None, files)
        elif unknown := files if has_peers else [path for path in files if not activity.is_explained(path)]:
            part.is_watched = True
            self._look(activity, unknown, unknown)
        if has_peers and part.writes and call.event.command:
            from iacp.coding import changes

            part.ignored = changes.ignored(activity, list(part.writes), self._deadline - _RESERVE)

    def _begin(self, call: ToolCall) -> None:
        plan, id = call.plan, call.event.call
        for part in call.parts.values():
            facts: dict[str, object] = {"is_shell": bool(call.event.command), "is_forced": call.is_forced}
            facts |= {"writes": part.writes, "is_wide": part.is_wide, "is_watched": part.is_watched}
            facts["sweeps"] = tuple(path for each in call.sweeps if each.discards for path in part.scope_of(each))
            if part is not call.own and part.writes:
                part.activity.arrive(self._agent)
            if part is call.own:
                facts |= {"reads": plan.reads if plan else {}, "elsewhere": tuple(call.parts)[1:]}
            if plan and plan.commits and part.is_wide:
                facts["tips"] = self._commits(part.activity).tips()
            part.activity.begin(Call(self._agent, id, **facts))

    def _end(self, event: "HookEvent", folder: str) -> None:
        is_turn_over = event.moment != "tool"
        calls = self._here.end(self._agent, None if is_turn_over else event.call)
        self.has_written = any(call.writes or call.is_wide for call in calls)
        for call in calls:
            for activity in map(activity_of, call.elsewhere):
                self._look_after(activity, activity.end(self._agent, call.id), is_due=True)
                self._pass_on(activity, event)
        if is_turn_over:
            self._here.is_turns_first(self._agent, is_over=True)
        self._look_after(self._here, calls, is_due=is_turn_over or self._here.is_backed_up())
        # Whether a change of another's lines was deliberate depends on what was seen before it.
        if calls and not self._has_peers and (theirs := self._here.files_of_others(self._agent)):
            touched = {*self._reads.changed(), *(path for call in calls for path in call.writes)}
            self._look(self._here, sorted(touched & theirs), [])
        if event.moment in ("tool", "prompt") and not event.mute:
            self._refresh_reads(event, folder, calls)
        if event.moment == "end":
            self._here.leave([self._agent])
        self._pass_on(self._here, event)

    def _look_after(self, activity: Activity, ended: list[Call], is_due: bool) -> None:
        for call in ended:
            if call.tips is not None:
                self._commits(activity).credit(self._agent, call.tips)
        if is_due:
            ended = [each for each in activity.calls() if each.ended]
        elif not self._has_peers:
            ended = [each for each in ended if each.is_watched and each.is_wide]
        files = list({path: None for each in ended for path in each.writes if not path.endswith("/")})
        if any(each.is_wide for each in ended):
            self._look(activity, None, files)
        elif files:
            self._look(activity, files, files)

    def _refresh_reads(self, event: "HookEvent", folder: str, calls: list[Call]) -> None:
        read = {**{path: whole for call in calls for path, whole in call.reads.items()}, **event.reads}
        root = self._here.root.rstrip("/") + "/"
        real = {os.path.realpath(os.path.join(folder, path)): whole for path, whole in read.items()}
        read = {path.removeprefix(root): whole for path, whole in real.items() if path.startswith(root)}
        if stale := self._reads.take_stale([path for path in self._reads.changed() if not read.get(path)]):
            from iacp.coding import news

            self.news.append(news.of_stale_reads(stale, self._agent))
        written = {path: way for call in calls for path, way in call.writes.items() if way != "discard"}
        read |= {path: True for path, way in written.items() if way == "rewrite"}
        paths, ignored = [each for each in (*read, *written) if os.path.isfile(root + each)], set()
        if new := list(set(paths) - set(self._reads.watched() if paths else ())):
            from iacp.coding import changes

            ignored = changes.ignored(self._here, new, self._deadline - _RESERVE)
        for path in (each for each in dict.fromkeys(paths) if each not in ignored and not each.startswith(".git/")):
            self._reads.watch(path, is_read=path in read, is_whole=read.get(path, False))

    def _look(self, activity: Activity, paths: list[str] | None, at_least: list[str]) -> None:
        from iacp.coding import changes

        if paths is None and not activity.is_worth_a_scan():
            paths = at_least
        if paths != []:
            self._safely(lambda: changes.look(activity, paths, self._deadline - _RESERVE, self._tell_person))

    def _pass_on(self, activity: Activity, event: "HookEvent") -> None:
        if activity.has_news_for(self._agent):
            from iacp.coding import changes, news

            can_hear = event.moment in ("tool", "prompt", "stop") and not event.mute
            for loss in changes.take_untold(activity, self._agent, self._deadline) if can_hear else ():
                if loss.is_a_mishap or event.moment != "stop":
                    self.news.append(news.of_a_loss(loss, activity.agents(), self._agent))
                if text := news.for_the_person(loss):
                    self._tell_person(f"loss-{loss.id}", text)
            changes.report(self._session, activity, self._deadline)

    def _succeed(self, predecessor: str) -> None:
        from iacp.checkout.work.journal import Journal

        self._look_after(self._here, self._here.end(predecessor, None), is_due=True)
        with Journal.locked(self._here.folder, self._deadline) as journal:
            journal.rename(predecessor, self._agent)
        self._here.leave([predecessor])

    def _commits(self, activity: Activity) -> "Commits":
        from iacp.checkout.work.commits import Commits

        return Commits(home.path(home.CHECKOUTS), activity.root, self._deadline - _RESERVE)

    def _safely(self, step: "Callable[[], T]") -> "T | None":
        try:
            return step()
        except LocalError:  # The hub's failure, which the hook meets too.
            return None
        except Exception as error:
            why = f"{error.strerror}." if isinstance(error, OSError) and error.strerror else str(error)
            text = f"IACP could not keep track of the changes in {self._here.root}. {why}"
            self._tell_person("untracked", f"{text} Work goes on, but what is lost meanwhile may not be recoverable.")
            return None

    def _tell_person(self, kind: str, text: str) -> None:
        troubles.note(kind, text, names.fingerprint(self._session.id))
