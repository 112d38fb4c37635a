"""A client that adds one to a counter under a lease, and is frozen once between its read and its write.

python -m tests.faults.sleeper COUNTER_FILE fenced|unfenced
"""

import os
import signal
import sys
from contextlib import suppress

from iacp.sdk import Client, LeaseLost
from tests.faults.counter import Counter


def main(counter: Counter, is_fenced: bool):
    has_slept = is_written = False
    with Client() as client:
        while not is_written:
            with suppress(LeaseLost), client.lease("counter:main", ttl=1) as lease:
                fence = lease.fence if is_fenced else 0
                value = counter.read(fence)
                if not has_slept:
                    has_slept = True
                    os.kill(os.getpid(), signal.SIGSTOP)
                is_written = counter.write(value + 1, fence)


if __name__ == "__main__":
    main(Counter(sys.argv[1]), sys.argv[2] == "fenced")
