import pytest


@pytest.fixture
def pair(office, shop):
    """`a` has put a line into src/cart.py and made src/new.py, and is idle. `b` has changed src/mine.py."""
    a, b = office.coder(shop), office.coder(shop)
    a.replace("src/cart.py", "tax = 2\n", "tax = 2\npeer  =  'work'\n")
    a.write("src/new.py", "fresh = True\n")
    assert a.stop() is None
    b.replace("src/mine.py", "0", "1")
    return a, b
