"""What a lease guards: a number outside the hub, which is read and then written, and checks the fence itself."""

import sqlite3


class Counter:
    def __init__(self, path=":memory:"):
        self._database = sqlite3.connect(path, isolation_level=None, timeout=60)
        self._database.execute("CREATE TABLE IF NOT EXISTS counter AS SELECT 0 AS value, 0 AS fence")

    def read(self, fence=0):
        """Reading raises the fence too, or an older holder could write between this read and its write."""
        ((value,),) = self._database.execute("UPDATE counter SET fence = max(fence, ?) RETURNING value", [fence])
        return value

    def write(self, value, fence=0):
        """False if a higher fence has been seen."""
        statement = "UPDATE counter SET value = :value, fence = :fence WHERE fence <= :fence"
        return self._database.execute(statement, {"value": value, "fence": fence}).rowcount == 1
