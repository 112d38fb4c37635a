"""`python -m iacp` many times over in one process, since a start costs far more than a command."""

import json
import subprocess
from typing import NamedTuple

_LOOP = """
import contextlib, io, json, runpy, sys

for line in sys.stdin:
    sys.argv, code = ["iacp", *json.loads(line)], 0
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()) as err:
        try:
            runpy.run_module("iacp", run_name="__main__")
        except SystemExit as exit:
            code = exit.code or 0
    print(json.dumps([code, out.getvalue(), err.getvalue()]), flush=True)
"""


class Outcome(NamedTuple):
    code: int
    stdout: str
    stderr: str


class CommandLine:
    def __init__(self, machine, python, cwd=None, env=None):
        self._process = machine.start(python, "-c", _LOOP, cwd=cwd, env=env, stdin=subprocess.PIPE)

    def __call__(self, *arguments, check=True):
        print(json.dumps([str(each) for each in arguments]), file=self._process.stdin, flush=True)
        outcome = Outcome(*json.loads(self._process.stdout.readline()))
        assert not check or outcome.code == 0, outcome
        return outcome

    def json(self, *arguments):
        return json.loads(self(*arguments, "--json").stdout)
