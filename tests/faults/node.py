"""The `iacp` command, with a wall clock that can be set from outside and perhaps a planted bug.

python -m tests.faults.node CLOCK_FILE BUG serve ...
"""

import ctypes
import gc
import mmap
import struct
import sys
import time
from datetime import datetime
from pathlib import Path

OFFSET = struct.Struct("d")


def skew_by(file: Path):
    """From now on, this process's wall clock is off by the seconds in that file."""
    with file.open("rb") as opened:
        shared = mmap.mmap(opened.fileno(), OFFSET.size, access=mmap.ACCESS_READ)
    true_time = time.time
    time.time = lambda: true_time() + OFFSET.unpack(shared)[0]
    time.time_ns = lambda: int(time.time() * 1e9)
    # `datetime.now` asks the system itself, and a built-in type can be changed only through its dictionary.
    (members,) = gc.get_referents(datetime.__dict__)
    members["now"] = classmethod(lambda cls, tz=None: cls.fromtimestamp(time.time(), tz))
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(datetime))


if __name__ == "__main__":
    from iacp.__main__ import main
    from tests.faults.bugs import BUGS

    clock, bug = sys.argv.pop(1), sys.argv.pop(1)
    skew_by(Path(clock))
    if bug:
        BUGS[bug]()
    sys.exit(main())
