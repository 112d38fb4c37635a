"""An MCP server with no tools, as a shell line. It takes the relay's place once IACP has been deleted.

Without a server, a client reports a failure for each hook that it sends to the relay: two for every tool call.
"""

# No variable has braces round it, since clients would expand those themselves.
_SCRIPT = r"""
while read -r iacp_call; do
  iacp_id=$(printf '%s\n' "$iacp_call" | sed -nE 's/.*"id": ?([0-9]+|"[^"]*").*/\1/p');
  case $iacp_call in
    *'"tools/call"'*) set -- '"result":{"content":[{"type":"text","text":"{}"}]}';;
    *'"tools/list"'*) set -- '"result":{"tools":[]}';;
    *'"initialize"'*) set -- '"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},
      "serverInfo":{"name":"iacp","version":"0"}}';;
    *'"ping"'*) set -- '"result":{}';;
    *) set -- '"error":{"code":-32601,"message":"IACP has been deleted."}';;
  esac;
  [ -z "$iacp_id" ] || printf '{"jsonrpc":"2.0","id":%s,%s}\n' "$iacp_id" "$1";
done
"""

SHELL_LINE = " ".join(_SCRIPT.split())
