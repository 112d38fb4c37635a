"""The real coding clients, driven one model turn at a time. Each action returns what the model is sent next."""

import itertools
import json
import queue
import re
import shlex
import subprocess
import textwrap

from tests.support.machine import PROJECT
from tests.support.model import Model, sse, words

PACKAGES = PROJECT / "tests/clients/node_modules"
PROGRAMS = PACKAGES / ".bin"
_numbers = itertools.count(1)


class CodingClient:
    def __init__(self, machine, folder):
        self.machine = machine
        self.folder = folder
        self.model = Model(self.aside)
        self.heard = ""
        self.process = None
        self.prepare()

    @property
    def identity(self):
        return re.search(r"You are (\w+@[\w.-]+:[0-9a-f]{6})", self.heard)[1]

    def start(self, prompt="go"):
        command = self.headless(prompt)
        self.process = self.machine.start(*command, cwd=self.folder, env=self.env(), stderr=subprocess.STDOUT)
        return self.listen()

    def listen(self, patience=60):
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

    def overwrite(self, path, content):
        """Without reading it first."""
        return self.write(path, content)

    def try_to_stop(self):
        return self.act(self.says("done"))

    def stop(self):
        self.model.answer(self.says("done"))
        output, _ = self.process.communicate(timeout=60)
        assert self.process.returncode == 0, output


class ClaudeCode(CodingClient):
    READY = "❯"
    KEY = "sk-ant-dummy-00000000000000000000"

    def prepare(self):
        (self.machine.home / ".claude").mkdir(exist_ok=True)
        if not (state := self.machine.home / ".claude.json").exists():
            seen = {"hasCompletedOnboarding": True, "theme": "dark"}
            key = {"customApiKeyResponses": {"approved": [self.KEY[-20:]], "rejected": []}}
            state.write_text(
                json.dumps(seen | key | {"projects": {str(self.folder): {"hasTrustDialogAccepted": True}}})
            )

    def interactive(self):
        return [PROGRAMS / "claude"]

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
        return self.read(path) + self.overwrite(path, content)

    def overwrite(self, path, content):
        return self.act(self.calls("Write", file_path=str(self.folder / path), content=content))

    def read(self, path):
        return self.act(self.calls("Read", file_path=str(self.folder / path)))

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


class Codex(CodingClient):
    """Its default model calls tools from JavaScript."""

    READY = "for shortcuts"

    def prepare(self):
        config = self.machine.home / ".codex/config.toml"
        if not config.exists():
            config.parent.mkdir()
            config.write_text(f"""\
# A comment of the user's own.
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
features.daemon_updates = false

[model_providers.scripted]
name = "scripted"
base_url = "{self.model.url}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

[projects."{self.folder}"]
trust_level = "trusted"
""")

    def env(self):
        return {"SCRIPTED_KEY": "dummy"}

    def headless(self, prompt):
        own_model = f'model_providers.scripted.base_url="{self.model.url}/v1"'
        flags = ["--dangerously-bypass-hook-trust", "-s", "danger-full-access", "-c", own_model]
        return [PROGRAMS / "codex", "exec", *flags, prompt]

    def interactive(self):
        return [PROGRAMS / "codex"]

    def aside(self, path, request):
        return self.says('{"title": "A test"}') if "format" in request.get("text", {}) else None

    def conversation(self, request):
        return [item for item in request["input"] if item.get("type") != "additional_tools"]

    def write(self, path, content):
        patch = f"*** Begin Patch\n*** Add File: {path}\n{textwrap.indent(content, '+')}*** End Patch\n"
        return self.act(self.calls("apply_patch", patch))

    def read(self, path):
        return self.shell(f"sed -n '1,200p' {path}")

    def shell(self, command):
        return self.act(self.calls("exec_command", {"cmd": command}))

    def use(self, tool, **arguments):
        return self.act(self.calls(f"mcp__iacp__{tool}", arguments))

    def says(self, text):
        return self._stream(
            {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}
        )

    def calls(self, name, argument):
        script = f"text(await tools.{name}({json.dumps(argument)}))"
        return self._stream(
            {"type": "custom_tool_call", "call_id": f"c{next(_numbers)}", "name": "exec", "input": script}
        )

    def _stream(self, item):
        response = {"id": f"r{next(_numbers)}", "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}
        return sse(
            {"type": "response.created", "response": {"id": response["id"]}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": response},
        )


class Gemini(CodingClient):
    def prepare(self):
        folder = self.machine.home / ".gemini"
        if not folder.exists():
            folder.mkdir()
            settings = {
                "security": {"auth": {"selectedType": "gemini-api-key"}},
                "model": {"name": "gemini-2.5-pro"},
                "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
                "privacy": {"usageStatisticsEnabled": False},
                "telemetry": {"enabled": False},
            }
            (folder / "settings.json").write_text(f"// A comment of the user's own.\n{json.dumps(settings, indent=2)}")
            (folder / "trustedFolders.json").write_text(json.dumps({str(self.folder): "TRUST_FOLDER"}))

    def interactive(self):
        return [PROGRAMS / "gemini"]

    def env(self):
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": self.model.url}

    def headless(self, prompt):
        return [PROGRAMS / "gemini", "--approval-mode", "yolo", "-p", prompt]

    def aside(self, path, request):
        if "countTokens" in path:
            return '{"totalTokens": 1}'
        return None if "stream" in path else self.says("{}").removeprefix("data: ")

    def conversation(self, request):
        return request["contents"]

    def write(self, path, content):
        return self.act(self.calls("write_file", file_path=path, content=content))

    def read(self, path):
        return self.act(self.calls("read_file", file_path=path))

    def shell(self, command):
        return self.act(self.calls("run_shell_command", command=command))

    def use(self, tool, **arguments):
        return self.act(self.calls(f"mcp_iacp_{tool}", **arguments))

    def says(self, text):
        return self._stream({"text": text})

    def calls(self, name, **arguments):
        return self._stream({"functionCall": {"name": name, "args": arguments}})

    def _stream(self, part):
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2}
        return f"data: {json.dumps({'candidates': [candidate], 'usageMetadata': usage})}\n\n"


class ChatCompletionsClient(CodingClient):
    """One whose model speaks OpenAI's chat API."""

    def aside(self, path, request):
        return None if request.get("tools") else self.says("A test")

    def conversation(self, request):
        return request["messages"][1:]

    def interactive(self):
        """The platform's own binary. The package's launcher would need its install script, or outlive a kill."""
        return [min(PACKAGES.glob(self.BINARY), key=lambda path: len(str(path)))]

    def shell(self, command):
        return self.act(self.calls("bash", command=command, description="A command"))

    def says(self, text):
        return self._stream({"content": text}, "stop")

    def calls(self, tool, /, **arguments):
        function = {"name": tool, "arguments": json.dumps(arguments)}
        call = {"index": 0, "id": f"c{next(_numbers)}", "type": "function", "function": function}
        return self._stream({"tool_calls": [call]}, "tool_calls")

    def _stream(self, delta, reason):
        choices = [{"delta": {"role": "assistant", **delta}}, {"delta": {}, "finish_reason": reason}]
        chunk = {"id": "1", "object": "chat.completion.chunk", "created": 1, "model": "scripted"}
        chunks = [json.dumps({**chunk, "choices": [{"index": 0, **choice}]}) for choice in choices]
        return "".join(f"data: {each}\n\n" for each in [*chunks, "[DONE]"])


class Copilot(ChatCompletionsClient):
    READY = "? help"
    BINARY = "@github/copilot-*/copilot"

    def prepare(self):
        folder = self.machine.home / ".copilot"
        if not folder.exists():
            folder.mkdir()
            (folder / "config.json").write_text(json.dumps({"trustedFolders": [str(self.folder)]}))

    def env(self):
        """Offline, it sends no telemetry and looks for no update."""
        model = {"COPILOT_PROVIDER_BASE_URL": f"{self.model.url}/v1", "COPILOT_MODEL": "gpt-4.1"}
        return {**model, "COPILOT_OFFLINE": "true", "COPILOT_AUTO_UPDATE": "false"}

    def headless(self, prompt):
        return [*self.interactive(), "-p", prompt, "--allow-all-paths", "--allow-tool=shell", "--allow-tool=write"]

    def write(self, path, content):
        file = self.folder / path
        if file.exists():
            return self.edit(path, file.read_text(), content)
        return self.act(self.calls("create", path=str(file), file_text=content))

    def overwrite(self, path, content):
        """It has no tool for that."""
        return self.shell(f"cat > {shlex.quote(path)} <<'END'\n{content}END")

    def edit(self, path, old, new):
        return self.act(self.calls("edit", path=str(self.folder / path), old_str=old, new_str=new))

    def read(self, path):
        return self.act(self.calls("view", path=str(self.folder / path)))

    def delegate(self):
        task = {"agent_type": "general-purpose", "name": "helper", "description": "Help", "prompt": "Help me"}
        return self.act(self.calls("task", mode="sync", **task))

    def use(self, tool, **arguments):
        return self.act(self.calls(f"iacp-{tool}", **arguments))


class OpenCode(ChatCompletionsClient):
    READY = "Ask anything"
    BINARY = "opencode-*/bin/opencode"

    def prepare(self):
        """As if it had installed its plugins' library, which it would otherwise fetch."""
        folder = self.machine.home / ".config/opencode"
        (folder / "node_modules").mkdir(parents=True, exist_ok=True)
        locked = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": "*"}}}}
        (folder / "package-lock.json").write_text(json.dumps(locked))

    def env(self):
        provider = {"npm": "@ai-sdk/openai-compatible", "options": {"baseURL": f"{self.model.url}/v1"}}
        config = {
            "provider": {"scripted": {**provider, "models": {"model": {}}}},
            "enabled_providers": ["scripted"],
            "model": "scripted/model",
            "share": "disabled",
            "snapshot": False,
            "permission": {"bash": {"touch risky": "ask"}, "external_directory": "allow"},
        }
        quiet = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS")
        return {"OPENCODE_CONFIG_CONTENT": json.dumps(config), **{f"OPENCODE_DISABLE_{each}": "1" for each in quiet}}

    def headless(self, prompt):
        return [*self.interactive(), "run", prompt]

    def write(self, path, content):
        return self.act(self.calls("write", filePath=str(self.folder / path), content=content))

    def edit(self, path, old, new):
        return self.act(self.calls("edit", filePath=str(self.folder / path), oldString=old, newString=new))

    def read(self, path):
        return self.act(self.calls("read", filePath=str(self.folder / path)))

    def delegate(self):
        return self.act(self.calls("task", subagent_type="general", description="Help", prompt="Help me"))

    def use(self, tool, **arguments):
        return self.act(self.calls(f"iacp_{tool}", **arguments))


def sessions_of(machine, *clients):
    shop = machine.repository()
    sessions = [client(machine, shop) for client in clients]
    machine.iacp("setup", "--yes", cwd=shop)
    return shop, sessions
