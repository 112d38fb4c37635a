"""A Python that has imported IACP and its libraries once, and forks each process that would import them anew.

Such a process is the test's own child, with its own arguments, environment, folder, streams and session. It cannot
show what a program imports, or that it can start by itself.
"""

import ctypes
import json
import socket
import subprocess
import sys
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
# Python or a library reads these as it loads, which is too early for a forked process to have its own.
_READ_AT_START = ("PYTHON", "LC_", "TZ", "OTEL_", "FASTMCP_", "PYDANTIC_", "SSL_")
_LANG = "C.UTF-8"


def can_honour(env):
    return env.get("LANG") == _LANG and not any(env[name] for name in env if name.startswith(_READ_AT_START))


class ForkServer:
    """It starts when it is first needed, with a scratch HOME and an emptied environment. It works only on Linux."""

    def __init__(self):
        self._lock = threading.Lock()
        self._process = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self._process:
            self._socket.close()
            self._process.communicate()
            self._home.cleanup()

    def popen(self, arguments, **how):
        """Like `Popen([sys.executable, *arguments], start_new_session=True)`, for a script, `-c` or `-m`."""
        return _Forked(self, arguments, **how)

    def fork(self, request, streams):
        with self._lock:
            if not self._process:
                self._start()
            with _adopting_orphans():
                socket.send_fds(self._socket, [json.dumps(request).encode()], streams)
                answer = self._socket.recv(4096)
        if not answer.isdigit():
            raise OSError(f"Cannot fork {request['arguments']}: {answer.decode()}")
        return int(answer)

    def _start(self):
        self._home = tempfile.TemporaryDirectory(prefix="iacp-forks-")
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            # Pipes, since Python settles how to buffer its streams when it starts.
            self._process = subprocess.Popen(
                [sys.executable, "-P", Path(__file__).with_name("forkserver_main.py"), str(theirs.fileno())],
                cwd=self._home.name,
                env={"HOME": self._home.name, "LANG": _LANG},
                pass_fds=[theirs.fileno()],
                start_new_session=True,
                **dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE),
            )
        assert self._socket.recv(4096), self._process.stderr.read().decode()


class _Forked(subprocess.Popen):
    """Only the making of the process is replaced, so its pipes, signals and exit status are the standard ones."""

    def __init__(self, server, arguments, *, cwd, env, **how):
        self._server = server
        self._request = {"arguments": arguments, "cwd": str(cwd), "env": {name: str(env[name]) for name in env}}
        super().__init__(arguments, **how)

    def _execute_child(self, *settings):
        pipes = child_in, _, _, child_out, _, child_error = settings[10:16]
        streams = [own if given == -1 else given for own, given in enumerate((child_in, child_out, child_error))]
        self.pid = self._server.fork(self._request, streams)
        self._child_created = True
        self._close_pipe_fds(*pipes)


@contextmanager
def _adopting_orphans():
    prctl = ctypes.CDLL(None).prctl
    assert prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) == 0
    try:
        yield
    finally:
        prctl(_PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0)
