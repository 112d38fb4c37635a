"""Two worktrees start from the same files and change them. What is found between them?"""

import subprocess
import time
from textwrap import dedent

import pytest

from iacp.checkout.merges.survey import Survey
from iacp.checkout.work.activity import Activity

TEN = "".join(f"line {number}\n" for number in range(1, 11))


def put(folder, files):
    for path, text in files.items():
        file = folder / path
        if text is None:
            file.unlink()
            if not any(file.parent.iterdir()):
                file.parent.rmdir()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(dedent(text).encode() if "\r" not in text else text.encode())


@pytest.fixture
def find(tmp_path):
    def git(folder, *words, check=True):
        command = ["git", "-c", "user.name=a", "-c", "user.email=a@example.com", "-C", tmp_path / folder, *words]
        return subprocess.run(command, check=check, capture_output=True)

    def compare():
        roots = [str(tmp_path / each) for each in "ab"]
        survey = Survey(
            [Activity(str(tmp_path / "kept"), each) for each in roots], set(roots), str(tmp_path), time.monotonic() + 60
        )
        found = survey.comparer.compare(*survey.sides.values())
        mirrored = survey.comparer.compare(*reversed(survey.sides.values()))
        assert sorted(each[:3] for each in found) == sorted(each[:3] for each in mirrored)
        return found

    def find(base, ours, theirs):
        """The same whether or not the work is committed, and as git's own merge would have it."""
        put(tmp_path / "main", base)
        for words in (("init", "-b", "main"), ("add", "."), ("commit", "-m", "Base")):
            git("main", *words)
        for name, files in (("a", ours), ("b", theirs)):
            git("main", "worktree", "add", f"../{name}")
            put(tmp_path / name, files)
        uncommitted = compare()
        for name in "ab":
            git(name, "add", "-A")
            git(name, "commit", "-m", name)
        assert compare() == uncommitted
        assert bool(git("a", "merge", "b", check=False).returncode) == any(each.kind == "merge" for each in uncommitted)
        return uncommitted

    return find


def summary(findings):
    return [" ".join(filter(None, [each.kind, each.how, each.path, each.name])) for each in findings]


def edited(**changes):
    return "".join(changes.get(f"l{number}", f"line {number}\n") for number in range(1, 11))


MERGES = {
    "the same line": ({"f": edited(l3="a\n")}, {"f": edited(l3="b\n")}, ["merge content f"]),
    "neighbouring lines": ({"f": edited(l3="a\n")}, {"f": edited(l4="b\n")}, ["merge content f"]),
    "distant lines": ({"f": edited(l1="a\n")}, {"f": edited(l9="b\n")}, []),
    "the same change, and more": ({"f": edited(l1="a\n")}, {"f": edited(l1="a\n", l9="b\n")}, []),
    "two new files": ({"new": "a\n"}, {"new": "b\n"}, ["merge add/add new"]),
    "the same new file": ({"new": "a\n"}, {"new": "a\n"}, []),
    "a deletion and a change": ({"f": None}, {"f": edited(l1="b\n")}, ["merge delete f"]),
    "a rename and a change": ({"f": None, "g": TEN}, {"f": edited(l1="b\n")}, []),
    "a rename with a change": ({"f": None, "g": edited(l1="a\n")}, {"f": edited(l1="b\n")}, ["merge content g"]),
    "two renames": (
        {"f": None, "g": TEN},
        {"f": None, "h": TEN},
        ["merge rename f", "merge rename g", "merge rename h"],
    ),
    "a rename and a deletion": ({"f": None, "g": TEN}, {"f": None}, ["merge rename g"]),
    "a file and a folder": ({"x": "a\n"}, {"x/y": "b\n"}, ["merge rename x"]),
    "a new file in a folder that moved": (
        {"d/1": None, "d/2": None, "e/1": "one\n", "e/2": "two\n"},
        {"d/3": "three\n"},
        ["merge rename e/3"],
    ),
    "a new file in a folder that stays": ({"d/1": None, "e/1": "one\n"}, {"d/3": "three\n"}, []),
    "binary files": ({"f": "a\0"}, {"f": "b\0"}, ["merge content f"]),
    "a file that is merged by union": ({"log": "a\n"}, {"log": "b\n"}, []),
    "an odd name": ({'é "x"\n': "a\n"}, {'é "x"\n': "b\n"}, ['merge add/add é "x"\n']),
}


@pytest.mark.parametrize("case", MERGES)
def test_a_trial_merge_agrees_with_git(find, case):
    ours, theirs, expected = MERGES[case]
    base = {"f": TEN, "d/1": "one\n", "d/2": "two\n", "log": "old\n", ".gitattributes": "log merge=union\n"}
    assert summary(find(base, ours, theirs)) == expected


def test_each_place_has_both_sides_lines_and_text(find):
    (found,) = find({"f": TEN}, {"f": edited(l1="x\ny\n", l5="a\n", l9="c\n")}, {"f": edited(l5="b\n", l9="")})
    assert [[(spot.lines, spot.text) for spot in clash.spots] for clash in found.clashes] == [
        [((6, 6), "a"), ((5, 5), "b")],
        [((10, 10), "c"), ((8, 8), "")],
    ]


CART = """\
def total(items, tax=0):
    return sum(items)



class Cart:
    def add(self, item):
        pass



    def size(self):
        pass
"""
PYTHON = {
    "src/shop/__init__.py": "from .cart import total\n",
    "src/shop/cart.py": CART,
    "src/shop/other.py": "def total(): pass\n",
}
RENAMED = {"src/shop/cart.py": CART.replace("total", "sum_up"), "src/shop/__init__.py": "from .cart import sum_up\n"}
GONE, CHANGED = (f"definition {how} src/shop/cart.py total" for how in ("removed", "signature"))
CALL = "from shop.cart import total\ntotal([1])\n"


def cart(old, new):
    assert old in CART
    return {"src/shop/cart.py": CART.replace(old, new)}


IN_PYTHON = {
    "a rename": (RENAMED, CALL, [GONE]),
    "through a module": (RENAMED, "import shop.cart\nshop.cart.total([1])\n", [GONE]),
    "through an alias": (RENAMED, "from shop import cart as c\ndef f():\n    return c.total([1])\n", [GONE]),
    "through a re-export": (RENAMED, "from shop import total\n", ["definition removed src/shop/__init__.py total"]),
    "through a star": (RENAMED, "from shop.cart import *\ntotal([1])\n", [GONE]),
    "imported in a function": (RENAMED, "def f():\n    from shop.cart import total as t\n", [GONE]),
    "a namesake from elsewhere": (RENAMED, "from shop.other import total\ntotal()\n", []),
    "a namesake from a library": (RENAMED, "from money import total\ntotal([1])\n", []),
    "a local namesake": (RENAMED, "from shop.cart import *\ndef f(total):\n    return total([1])\n", []),
    "text and keywords": (RENAMED, "from shop.cart import *\nprint('total([1])', total=1)  # total([1])\n", []),
    "an import that may fail": (RENAMED, "try:\n    from shop.cart import total\nexcept ImportError:\n    pass\n", []),
    "code that was broken anyway": (RENAMED, "from shop.cart import nothing\n", []),
    "a move": ({"src/shop/cart.py": None, "src/shop/basket.py": CART}, CALL, [GONE]),
    "a move that leaves an import": (
        {"src/shop/cart.py": "from .basket import total\n", "src/shop/basket.py": CART},
        CALL,
        [],
    ),
    "a rename that leaves an alias": ({"src/shop/cart.py": CART.replace("total", "new") + "total = new\n"}, CALL, []),
    "a file in the middle of an edit": (cart("def total", "def ("), CALL, []),
    "a new optional parameter": (cart("tax=0", "tax=0, *, cents=False"), CALL, []),
    "a new required parameter": (cart("items, tax=0", "items, region, tax=0"), CALL, [CHANGED]),
    "a renamed parameter, by place": (cart("total(items", "total(rows"), CALL, []),
    "a renamed parameter, by name": (cart("tax=0", "vat=0"), CALL.replace("[1]", "[1], tax=2"), [CHANGED]),
    "a parameter that is now a keyword": (cart("tax=0", "*, tax=0"), CALL.replace("[1]", "[1], 2"), [CHANGED]),
    "arguments that cannot be counted": (cart("items, tax=0", "items, region"), CALL.replace("[1]", "*given"), []),
    "a class": (
        cart("class Cart", "class Basket"),
        "from shop.cart import Cart\n",
        ["definition removed src/shop/cart.py Cart"],
    ),
    "a method": (
        cart("def add", "def put"),
        "from shop.cart import Cart\ndef f():\n    cart = Cart()\n    cart.add(1)\n",
        ["definition removed src/shop/cart.py Cart.add"],
    ),
    "an inherited method": (
        cart("self, item", "self, item, count"),
        "from shop.cart import Cart\nclass Big(Cart):\n    def f(self):\n        self.add(1)\n",
        ["definition signature src/shop/cart.py Cart.add"],
    ),
    "a constructor": (
        cart("class Cart:\n", "class Cart:\n    def __init__(self, owner): pass\n"),
        "from shop.cart import Cart\nCart()\n",
        ["definition signature src/shop/cart.py Cart"],
    ),
}


@pytest.mark.parametrize("case", IN_PYTHON)
def test_a_definition_in_python(find, case):
    ours, new_code, expected = IN_PYTHON[case]
    assert summary(find(PYTHON, ours, {"tests/test_new.py": new_code})) == expected


def test_a_new_call_in_the_file_of_the_definition(find):
    (found,) = find(PYTHON, RENAMED, {"src/shop/cart.py": CART + "        return total([])\n"})
    assert (summary([found]), found.culprit) == ([GONE], 0)
    assert [spot.text for spot in found.clashes[0].spots] == ["def sum_up(items, tax=0):", "        return total([])"]


def test_a_new_call_where_the_other_side_has_updated_the_import(find):
    user = "from .cart import total\n\n\n\n\nx = 1\n"
    ours = RENAMED | {"src/shop/user.py": user.replace("total", "sum_up")}
    found = find(PYTHON | {"src/shop/user.py": user}, ours, {"src/shop/user.py": user + "total([])\n"})
    assert [(each.kind, each.name) for each in found] == [("definition", "total")]


def test_an_old_call_is_not_the_other_sides_doing(find):
    assert find(PYTHON | {"old.py": CALL}, RENAMED, {"old.py": CALL + "print(1)\n"}) == []


TOTAL = """\
export function total(items: number[], tax = 0) {
  return 1;
}


export type Id = string;


export default class Cart {
  add(item: Id) {}
}
"""
COMMON = "function total(items) {}\n\nmodule.exports = { total };\n"
SCRIPTS = {
    "src/cart.ts": TOTAL,
    "src/index.ts": "export * from './cart';\n",
    "src/other.ts": TOTAL,
    "lib/cart.js": COMMON,
}
USE = "import { total } from './cart';\ntotal([1]);\n"


def script(old, new):
    assert old in TOTAL
    return {"src/cart.ts": TOTAL.replace(old, new)}


TS_GONE, TS_CHANGED = (f"definition {how} src/cart.ts total" for how in ("removed", "signature"))
IN_SCRIPTS = {
    "a rename": (script("total", "sumUp"), USE, [TS_GONE]),
    "no longer exported": (script("export function", "function"), USE, [TS_GONE]),
    "by its compiled name": (script("total", "sumUp"), USE.replace("cart", "cart.js"), [TS_GONE]),
    "by an alias of the project": (script("total", "sumUp"), USE.replace("./", "@/"), [TS_GONE]),
    "through an index": (script("total", "sumUp"), USE.replace("./cart", "."), [TS_GONE]),
    "through a namespace": (
        script("total", "sumUp"),
        "import * as c from './cart';\nconst f = () => <b>{c.total([])}</b>;",
        [TS_GONE],
    ),
    "a re-export": (script("total", "sumUp"), "export { total as sum } from './cart';", [TS_GONE]),
    "a type": (
        script("type Id", "type Key"),
        "import type { Id } from './cart';",
        ["definition removed src/cart.ts Id"],
    ),
    "a move": ({"src/cart.ts": None, "src/basket.ts": TOTAL}, USE, [TS_GONE]),
    "a move into a folder": ({"src/cart.ts": None, "src/cart/index.ts": TOTAL}, USE, []),
    "a namesake from elsewhere": (script("total", "sumUp"), USE.replace("./cart", "./other"), []),
    "a namesake from a package": (script("total", "sumUp"), USE.replace("./cart", "cart"), []),
    "a local namesake": (
        script("total", "sumUp"),
        "import * as c from './cart';\nconst f = ({ c }) => c.total([]);",
        [],
    ),
    "a new optional parameter": (script("tax = 0", "tax = 0, cents?: boolean"), USE, []),
    "a new required parameter": (script("tax = 0", "region: string"), USE, [TS_CHANGED]),
    "a function that is now an arrow": (
        script("function total(items: number[], tax = 0)", "const total = (items: number[]) =>"),
        USE,
        [],
    ),
    "a method": (
        script("add(", "put("),
        "import Cart from './cart';\nfunction f() {\n  const cart = new Cart();\n  cart.add('a');\n}",
        ["definition removed src/cart.ts Cart.add"],
    ),
    "CommonJS": (
        {"lib/cart.js": COMMON.replace("total", "sumUp")},
        "const { total: t } = require('../lib/cart');\nt([]);",
        ["definition removed lib/cart.js total"],
    ),
}


@pytest.mark.parametrize("case", IN_SCRIPTS)
def test_a_definition_in_typescript_or_javascript(find, case):
    ours, new_code, expected = IN_SCRIPTS[case]
    assert summary(find(SCRIPTS, ours, {"src/new.tsx": new_code})) == expected


def django(parent, app="shop"):
    return f"class Migration:\n    dependencies = [('auth', '0012_x'), ('{app}', '{parent}')]\n"


def alembic(revision, parent):
    return f"revision: str = '{revision}'\ndown_revision: str | None = '{parent}'\n"


MIGRATIONS = {
    "one number": (
        ["db/migrations/007_a.up.sql", "db/migrations/007_a.down.sql"],
        ["db/migrations/7_b.sql"],
        ["migration number db/migrations 7"],
    ),
    "the next number": (["db/migrations/007_a.sql"], ["db/migrations/008_b.sql"], []),
    "Flyway": (["sql/V2.1__a.sql"], ["sql/V2.1__b.sql", "sql/V2.2__c.sql"], ["migration number sql 2.1"]),
    "numbered folders": (["migrations/03_a/up.sql"], ["migrations/03_b/up.sql"], ["migration number migrations 3"]),
    "two sequences": (["a/migrations/2_x.sql"], ["b/migrations/2_y.sql"], []),
    "numbered pages": (["docs/adr/0007-a.md", "lessons/01_a.py"], ["docs/adr/0007-b.md", "lessons/01_b.py"], []),
    "Django, one number": (
        {"shop/migrations/0002_a.py": django("0001_initial")},
        {"shop/migrations/0002_b.py": django("0001_initial")},
        ["migration number shop/migrations 2"],
    ),
    "Django, only renumbered": (
        {"shop/migrations/0002_a.py": django("0001_initial")},
        {"shop/migrations/0003_b.py": django("0001_initial")},
        ["migration parent shop/migrations 0001_initial"],
    ),
    "Django, in a row": (
        {"shop/migrations/0002_a.py": django("0001_initial")},
        {"shop/migrations/0003_b.py": django("0002_a")},
        [],
    ),
    "Alembic": (
        {"alembic/versions/1a_x.py": alembic("1a", "ff")},
        {"alembic/versions/2b_y.py": alembic("2b", "ff")},
        ["migration parent alembic/versions ff"],
    ),
    "Alembic, named by date": (
        {"alembic/versions/2027_01_04_x.py": alembic("1a", "ff")},
        {"alembic/versions/2027_01_05_y.py": alembic("2b", "1a")},
        [],
    ),
}


@pytest.mark.parametrize("case", MIGRATIONS)
def test_migrations(find, case):
    *sides, expected = MIGRATIONS[case]
    files = (each if isinstance(each, dict) else {path: f"-- {path}\n" for path in each} for each in sides)
    assert summary(find({"f": TEN}, *files)) == expected
