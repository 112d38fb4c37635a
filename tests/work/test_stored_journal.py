"""`journal-1` is a checkout's folder in format 1, as it was written. It is never brought up to date."""

import json
import shutil
import time
from pathlib import Path

import pytest

from iacp.checkout.work.activity import Activity
from tests.support.coders import CART, authors, losses

SAMPLE = Path(__file__).with_name("journal-1")
VICTIM, DOER = "claude@mac:8f3a2c", "claude@mac:41b7e0"


@pytest.mark.promise("recoverable")
def test_a_loss_that_was_stored_in_format_1_comes_back(office, shop):
    activity = Activity(str(office.machine.data / "checkouts"), str(shop))
    activity.arrive(DOER)
    shutil.copytree(SAMPLE, activity.folder, dirs_exist_ok=True)
    stored = json.loads((SAMPLE / "journal.json").read_text())
    (loss,) = stored["losses"]
    loss["at"] = time.time()  # Or it would have expired.
    Path(activity.folder, "journal.json").write_text(json.dumps(stored))
    (shop / "src/mine.py").write_text("mine = 1\n")

    assert [(each["victims"], each["by"]) for each in losses(office, shop)] == [([VICTIM], [DOER])]
    office.machine.iacp("recover", loss["id"], cwd=shop)
    assert (shop / "src/cart.py").read_text() == CART.replace("1\ntax = 2\n", "5\ntax = 2\npeer  =  'work'\n")
    assert authors(office, shop) == {
        "src/cart.py": {VICTIM: [[1, 1], [3, 3]]},
        "src/mine.py": {DOER: [[1, 1]]},
        "src/new.py": {VICTIM: [[1, 1]]},
    }
