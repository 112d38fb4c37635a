"""The installed relay, spoken to as a coding client would."""

import json
import subprocess


class RelayClient:
    def __init__(self, machine, folder, client="claude-code", env=None, under=()):
        server = json.loads((machine.home / ".claude.json").read_text())["mcpServers"]["iacp"]
        self.process = machine.start(
            *under, server["command"], *server["args"], cwd=folder, env=env, stdin=subprocess.PIPE
        )
        self.greeting = self.ask("initialize", protocolVersion="2025-06-18", clientInfo={"name": client})["result"]

    def ask(self, method, **parameters):
        request = {"jsonrpc": "2.0", "id": method, "method": method, "params": parameters}
        print(json.dumps(request), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        assert reply["id"] == method
        return reply

    def tools(self):
        return [tool["name"] for tool in self.ask("tools/list")["result"]["tools"]]

    def use(self, tool, _meta=None, **arguments):
        reply = self.ask("tools/call", name=tool, arguments=arguments, _meta=_meta or {})
        return reply["result"]["structuredContent"]["output"]
