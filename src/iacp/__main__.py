"""The `iacp` command. The hook and the relay are picked out first, so that they load no command line."""

import gc
import sys


def main() -> None:
    # Importing makes many objects and little garbage. What runs for long turns collection on again.
    gc.disable()
    match sys.argv[1:]:
        case ["hook", client, *_] if not client.startswith("-"):
            from iacp.coding import hook

            hook.main(client)
        case ["mcp"]:
            from iacp.coding.relay import server

            server.main()
        case _:
            from iacp.cli import main as command_line

            command_line.main()


if __name__ == "__main__":
    main()
