"""A coding client in a real terminal, under a tmux server of the scratch machine's own."""

import itertools
import shlex
import time

import psutil

from tests.support.clients import Codex
from tests.support.machine import eventually

_numbers = itertools.count()


class Terminal:
    def __init__(self, client, *flags, env=None):
        self.machine = client.machine
        self.name = f"t{next(_numbers)}"
        variables = [f"{name}={value}" for name, value in (client.env() | (env or {})).items()]
        command = shlex.join(["exec", "env", *variables, *map(str, client.interactive()), *flags])
        self.tmux("new-session", "-d", "-s", self.name, "-x", "160", "-y", "50", "-c", client.folder, command)

    def tmux(self, *arguments):
        return self.machine.run("tmux", "-S", self.machine.root / "tmux", *arguments, env={"SHELL": "/bin/sh"}).stdout

    def screen(self):
        return self.tmux("capture-pane", "-p", "-t", self.name)

    def wait_for(self, *texts):
        try:
            return eventually(lambda: next((text for text in texts if text in self.screen()), None))
        except AssertionError:
            raise AssertionError(f"none of {texts} came:\n{self.screen()}") from None

    def press(self, *keys):
        self.tmux("send-keys", "-t", self.name, *keys)

    def type(self, line):
        self.press("-l", line)
        self.wait_for(line)
        # Codex takes an Enter that comes with the text for part of a paste.
        time.sleep(0.5)
        self.press("Enter")

    def kill(self):
        """SIGKILL for the client and its launcher, and for nothing else that it started."""
        first = psutil.Process(int(self.tmux("display-message", "-p", "-t", self.name, "#{pane_pid}")))
        launched = [each for each in first.children() if "codex" in each.name()]
        for process in (*launched, first):
            process.kill()


def open_terminal(client, *flags, env=None, on_prompt=lambda terminal: None):
    """Up to the model's first request, which a busy machine may send long after the prompt."""
    config = client.machine.home / ".codex/config.toml"
    needs_review = isinstance(client, Codex) and "trusted_hash" not in config.read_text()
    terminal = Terminal(client, *flags, env=env)
    if needs_review:
        terminal.wait_for("Hooks need review")
        # The dialog ignores keys for a moment after it appears.
        eventually(lambda: terminal.press("2") or "› 2. Trust all" in terminal.screen())
        terminal.press("Enter")
        eventually(lambda: "trusted_hash" in config.read_text())
    terminal.wait_for(client.READY)
    client.heard = ""
    terminal.type("hello there")
    on_prompt(terminal)
    client.listen()
    return terminal
