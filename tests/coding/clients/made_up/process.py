from pathlib import Path

from iacp.coding import contract


class Process(contract.Process):
    def can_wake(self):
        return True

    def wake(self, session_id, line):
        (Path.home() / f"woken-{session_id}").write_text(line)
