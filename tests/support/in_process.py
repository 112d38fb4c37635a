"""The `iacp` command in the test's own process, for `iacp app`: a new one spends seconds importing FastMCP."""

import gc
import io
import logging
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

import pytest

from iacp.__main__ import main


def iacp_app(machine, *arguments, cwd=None, env=None):
    """Like `machine.iacp("app", ..., check=False)`. What the command's children print is left to `capfd`."""
    command, out, err = ["iacp", "app", *arguments], io.StringIO(), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, chdir(cwd or machine.home), redirect_stdout(out), redirect_stderr(err):
        for name, value in (machine.env | (env or {})).items():
            patch.setenv(name, value)
        patch.setattr(sys, "argv", command)
        patch.setattr(sys, "path", [*sys.path])
        # Without pytest's handlers, a logged warning goes to stderr as it would in a process.
        patch.setattr(logging.root, "handlers", [])
        try:
            with pytest.raises(SystemExit) as exited:
                main()
        finally:
            sys.modules.pop("app", None)
            gc.unfreeze()
    return CompletedProcess(command, exited.value.code, out.getvalue(), err.getvalue())
