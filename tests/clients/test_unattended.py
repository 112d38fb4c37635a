"""Real clients that are left alone with work to share. Their models act only on what they are told."""

import re
import threading

import pytest

from tests.support.clients import ClaudeCode, Codex, Gemini, sessions_of
from tests.support.machine import eventually
from tests.support.terminal import Terminal, open_terminal

pytestmark = [pytest.mark.slow, pytest.mark.promise("live")]

FLAGS = {
    ClaudeCode: ["--allowedTools", "Bash", "--permission-mode", "acceptEdits"],
    Codex: ["-s", "danger-full-access", "-a", "never"],
}


class Mind:
    """It claims a task that it is handed, asks what the task says to ask, appends its line, and answers requests."""

    def __init__(self, session, collided):
        self.session, self.collided, self.error = session, collided, None
        self.task = self.line = self.question = None
        self.news = ""

    def live(self):
        try:
            while True:
                while self.step():
                    pass
                self.session.model.answer(self.session.says("done"))
                self.news = self.session.listen(patience=240)
        except AssertionError as error:
            self.error = error

    def take(self, pattern):
        found = re.search(pattern, self.news)
        self.news = self.news.replace(found[0], "") if found else self.news
        return found

    def use(self, tool, **arguments):
        self.news += (result := self.session.use(tool, **arguments))
        return result

    def step(self):
        if found := self.take(r"#(\d+) request from \w+@\S+ to you"):
            self.use("post", text="In cents", reply_to=int(found[1]))
        elif self.task is None and (found := self.take(r"has handed you task (\d+)")):
            claimed = self.use("task", action="claim", id=int(found[1]))
            assert "Your user wrote it" in claimed, claimed
            self.task, self.line = int(found[1]), re.search(r"Append (line-\d)", claimed)[1]
            if self.question is None and (asks := re.search(r"First ask one of: ([\w@:. -]+)\.", claimed)):
                self.question = next(each for each in asks[1].split() if each != self.session.identity)
                self.use("post", text="Cents or euros?", to=[self.question], intent="request")
            else:
                self.edit()
        elif self.task and self.take(r"is free again|in reply to #\d+[^\n]*In cents"):
            self.edit()
        else:
            return False
        return True

    def edit(self):
        self.news += self.session.shell(f"echo {self.line} >> src/cart.py")
        if self.line not in (self.session.folder / "src/cart.py").read_text():
            self.collided.set()
            return
        assert self.collided.wait(60), "the first to edit takes its time, so that others are denied"
        while "unread_mail" in self.use("task", action="finish", id=self.task, result=f"Added {self.line}"):
            for request in self.session.hub.admin.inbox.list(owner=self.session.identity).items:
                self.use("post", text="In cents", reply_to=request.message_id)
        self.task = None


@pytest.mark.timeout(400)
def test_three_sessions_finish_six_tasks_on_one_file_and_gemini_shows_what_it_cannot_be_woken_for(hub, machine):
    shop, (*sessions, gemini) = sessions_of(machine, ClaudeCode, ClaudeCode, Codex, Gemini)
    minds, collided = [], threading.Event()
    for session in sessions:
        session.hub, terminal = hub, open_terminal(session, *FLAGS[type(session)])
        (status,) = (each for each in hub.admin.agents.statuses().statuses if each.agent.id == session.identity)
        terminal.wait_for(f"IACP calls this session {status.name}")
        minds.append(Mind(session, collided))
        threading.Thread(target=minds[-1].live, daemon=True).start()
    terminal = Terminal(gemini, "--approval-mode", "yolo")
    terminal.wait_for("Type your message")
    terminal.type("hello there")
    gemini.listen()
    held = hub.admin.leases.acquire(resources=["file:github.com/acme/shop/README.md"]).lease
    assert "You will get mail" in gemini.write("README.md", "Hello")
    gemini.model.answer(gemini.says("done"))
    eventually(lambda: [each.state for each in hub.admin.agents.list().agents] == ["idle"] * 4)
    hub.admin.leases.release(id=held.id)

    for number in range(1, 7):
        asking = f" First ask one of: {' '.join(each.identity for each in sessions)}." * (number == 3)
        machine.iacp(
            "task", "create", f"Step {number}", "--body", f"Append line-{number}.{asking}", "--dispatch", cwd=shop
        )

    def is_over():
        assert [mind.error for mind in minds] == [None] * 3
        return {task.status for task in hub.admin.tasks.list().tasks} == {"done"}

    eventually(is_over, 200)
    assert sorted((shop / "src/cart.py").read_text().splitlines()[1:]) == [f"line-{number}" for number in range(1, 7)]
    assert {task.claimant for task in hub.admin.tasks.list().tasks} == {each.identity for each in sessions}
    since = machine.iacp("since", "1h").stdout
    assert (since.count(" did task "), '("Cents or euros?"): "In cents"' in since) == (6, True)
    needs = machine.iacp("status").stdout.partition("\nAgents")[0]
    assert re.findall(r"^- (\S+) has mail and was not woken: README.md is free", needs, re.MULTILINE) == [
        gemini.identity
    ]
    assert needs.count("\n- ") == 1


@pytest.mark.parametrize("client", [ClaudeCode, Codex, Gemini])
def test_a_headless_run_waits_at_its_gate_for_the_file_that_it_was_denied(hub, machine, client):
    shop, (session,) = sessions_of(machine, client)
    held = hub.admin.leases.acquire(resources=["file:github.com/acme/shop/src"]).lease
    session.start()
    assert "The edit did not happen" in session.shell("echo 2 > src/cart.py")
    session.model.answer(session.says("done"))
    eventually(lambda: hub.admin.agents.statuses().counts["waiting"])
    # Longer than the client gives any other hook.
    with pytest.raises(AssertionError, match="was sent nothing"):
        session.listen(patience=6)
    hub.admin.leases.release(id=held.id)
    assert "src/cart.py is free again" in session.listen()
    session.shell("echo 2 > src/cart.py")
    session.stop()
    assert ((shop / "src/cart.py").read_text(), hub.admin.attention.get().needs) == ("2\n", [])
