"""The real coding clients, driven one model turn at a time. Each action returns what the model is sent next."""

import itertools
import json
import queue
import re
import subprocess

from tests.support.machine import PROJECT
from tests.support.model import Model, sse, words

PROGRAMS = PROJECT / "tests/clients/node_modules/.bin"
_numbers = itertools.count(1)


class CodingClient:
    def __init__(self, machine, folder):
        self.machine = machine
        self.folder = folder
        self.model = Model(self.aside)
        self.heard = ""
        self.process = None

    @property
    def identity(self):
        return re.search(r"You are (\w+@[\w.-]+:[0-9a-f]{6})", self.heard)[1]

    def start(self, prompt="go"):
        command = self.headless(prompt)
        self.process = self.machine.start(*command, cwd=self.folder, env=self.env(), stderr=subprocess.STDOUT)
        return self.listen()

    def listen(self, patience=90):
        for _ in range(patience * 10):
            try:
                request = self.model.requests.get(timeout=0.1)
            except queue.Empty:
                assert self.process is None or self.process.poll() is None, self.process.stdout.read()
            else:
                before, self.heard = set(self.heard.splitlines()), words(self.conversation(request))
                return "\n".join(line for line in self.heard.splitlines() if line not in before)
        raise AssertionError("the model was sent nothing")

    def act(self, stream):
        self.model.answer(stream)
        return self.listen()

    def try_to_stop(self):
        return self.act(self.says("done"))

    def stop(self):
        self.model.answer(self.says("done"))
        output, _ = self.process.communicate(timeout=60)
        assert self.process.returncode == 0, output


class ClaudeCode(CodingClient):
    KEY = "sk-ant-dummy-00000000000000000000"

    def env(self):
        quiet = ("AUTOUPDATER", "TELEMETRY", "ERROR_REPORTING")
        return {
            "ANTHROPIC_API_KEY": self.KEY,
            "ANTHROPIC_BASE_URL": self.model.url,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            **{f"DISABLE_{each}": "1" for each in quiet},
        }

    def headless(self, prompt):
        return [PROGRAMS / "claude", "-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash"]

    def aside(self, path, request):
        if "count_tokens" in path:
            return '{"input_tokens": 1}'
        return None if request.get("tools") else self.says("ok")

    def conversation(self, request):
        return request["messages"]

    def write(self, path, content):
        file = str(self.folder / path)
        read = self.calls("Read", file_path=file)
        return self.act(read) + self.act(self.calls("Write", file_path=file, content=content))

    def shell(self, command):
        return self.act(self.calls("Bash", command=command))

    def use(self, tool, **arguments):
        return self.act(self.calls(f"mcp__iacp__{tool}", **arguments))

    def says(self, text):
        return self._stream({"type": "text", "text": ""}, {"type": "text_delta", "text": text}, "end_turn")

    def calls(self, name, **arguments):
        block = {"type": "tool_use", "id": f"toolu_{next(_numbers)}", "name": name, "input": {}}
        return self._stream(block, {"type": "input_json_delta", "partial_json": json.dumps(arguments)}, "tool_use")

    def _stream(self, block, delta, stop_reason):
        usage = {"input_tokens": 1, "output_tokens": 1}
        message = {"id": f"msg_{next(_numbers)}", "type": "message", "role": "assistant", "model": "scripted"}
        return sse(
            {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
            {"type": "message_stop"},
        )
