"""The fork server's own program: it imports, and then makes a process for each request on the socket it is given."""

import atexit
import gc
import json
import os
import runpy
import socket
import sys
import tempfile
from contextlib import suppress
from importlib import import_module

PRELOADED = [
    *("iacp.server.process", "iacp.server.mcp", "iacp.server.people.endpoint", "iacp.store.postgres"),
    *("iacp.sdk", "iacp.sdk.resident.runner", "iacp.slack.bridge"),
    # What those libraries import at their first use.
    *("httpcore2", "rich.table", "uvicorn.lifespan.on", "uvicorn.protocols.http.httptools_impl"),
]


def preload():
    gc.disable()
    commands = import_module("iacp.cli.main").COMMANDS.values()
    for name in (*PRELOADED, *(f"iacp.cli.{each.partition(':')[0]}" for each in commands)):
        import_module(name)
    # A collection in a forked process would write to every page that it shares.
    gc.freeze()
    gc.enable()


def serve(tests):
    """Returns only in a new process, with its request."""
    tests.send(b"ready")
    while True:
        message, streams, _, _ = socket.recv_fds(tests, 1 << 17, 3)
        if not message:
            os._exit(0)
        outcome, report = os.pipe()
        if (parent := os.fork()) == 0:
            # Its parent ends at once, so that the test adopts it.
            if os.fork():
                os._exit(0)
            tests.close()
            os.close(outcome)
            return settle_in(json.loads(message), streams, report)
        for descriptor in (*streams, report):
            os.close(descriptor)
        os.waitpid(parent, 0)
        with open(outcome, "rb") as reported:
            tests.send(reported.read() or b"it ended at once")


def settle_in(request, streams, report):
    """Reports its pid, or else what went wrong."""
    with open(report, "w") as outcome:
        try:
            os.setsid()
            os.chdir(request["cwd"])
            os.environ.clear()
            os.environ.update(request["env"])
        except (OSError, ValueError) as error:
            print(error, file=outcome, flush=True)
            os._exit(1)
        outcome.write(str(os.getpid()))
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    tempfile.tempdir = None
    return request["arguments"]


def run(arguments):
    """As Python's own command line would."""
    sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    match arguments:
        case ["-c", code, *rest]:
            sys.argv = ["-c", *rest]
            exec(code, {"__name__": "__main__"})
        case ["-m", module, *_]:
            sys.argv = arguments[1:]
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        case [script, *_]:
            sys.argv = arguments
            runpy.run_path(script, run_name="__main__")


def main():
    status = None

    # The first to be registered is the last to run, after the threads have ended and the program's own handlers.
    @atexit.register
    def skip_teardown():
        """Taking every module apart would cost more than most commands do."""
        with suppress(OSError, ValueError):
            if isinstance(status, int):
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(status)

    preload()
    arguments = serve(socket.socket(fileno=int(sys.argv[1])))
    try:
        run(arguments)
        status = 0
    except SystemExit as end:
        status = end.code or 0
        raise


if __name__ == "__main__":
    main()
