import json

from tests.support.coders import authors, losses


def test_each_line_has_the_author_that_wrote_it_by_whatever_means(office, shop):
    a, b = office.coder(shop), office.coder(shop)
    a.replace("src/cart.py", "price = 1", "price = 10")
    a.stop()
    b.script("echo 'print(total())' >> src/cart.py; echo made > made.txt; echo noise > test.log; rm src/mine.py")
    office.sh(shop, "sed -i 's/tax = 2/tax = 3/' src/cart.py")
    assert authors(office, shop) == {
        "made.txt": {b.identity: [[1, 1]]},
        "src/cart.py": {a.identity: [[1, 1]], "unknown": [[2, 2]], b.identity: [[7, 7]]},
        "src/mine.py": {b.identity: []},
    }
    table = office.machine.iacp("changes", cwd=shop).stdout
    assert [line.split() for line in table.splitlines() if "mine.py" in line] == [
        [b.identity, "src/mine.py", "deleted"]
    ]


def test_an_agent_that_was_alone_is_known_as_the_author_once_another_comes(office, shop):
    a = office.coder(shop)
    a.script("true")
    a.replace("src/cart.py", "price = 1", "price = 10")
    a.script("echo made > made.txt")
    b = office.coder(shop)
    assert "made.txt" in b.run("git clean -f").denial
    assert authors(office, shop) == {"made.txt": {a.identity: [[1, 1]]}, "src/cart.py": {a.identity: [[1, 1]]}}


def test_what_a_person_typed_before_an_agents_change_is_not_the_agents(office, shop):
    a = office.coder(shop)
    a.script("true")
    office.sh(shop, "sed -i 's/tax = 2/tax = 3/' src/cart.py")
    a.replace("src/cart.py", "price = 1", "price = 10")
    assert authors(office, shop) == {"src/cart.py": {a.identity: [[1, 1]], "unknown": [[2, 2]]}}


def test_an_edit_tools_draft_that_was_seen_before_its_rename_lends_no_author(office, shop):
    a, draft = office.coder(shop), shop / "src/mine.py.tmp"
    _, end = a.begin("Write", file_path=str(shop / "src/mine.py"))
    draft.write_text("mine = 1\n")
    assert list(authors(office, shop)) == ["src/mine.py.tmp"]
    draft.replace(shop / "src/mine.py")
    end()
    assert (authors(office, shop), losses(office, shop)) == ({"src/mine.py": {a.identity: [[1, 1]]}}, [])


def test_commands_that_overlap_leave_it_unknown(office, shop):
    a, b, c = (office.coder(shop) for _ in range(3))
    (_, end_a), (_, end_b) = a.begin("Bash", command="make"), b.begin("Bash", command="make test")
    office.sh(shop, "echo made > made.txt")
    c.replace("src/cart.py", "price = 1", "price = 10")
    end_b(), end_a()
    changes = office.machine.json("changes", cwd=shop)["changes"]
    assert [each["authors"] for each in changes] == [
        [{"author": "unknown", "may_be": sorted([a.identity, b.identity]), "lines": [[1, 1]]}],
        [{"author": c.identity, "lines": [[1, 1]]}],
    ]
    assert c.run("git clean -f").denial
    assert "made.txt is left out, but may be yours" in a.must("iacp changes --mine").output


def test_lines_keep_their_author_through_a_formatter_a_move_and_a_commit_of_others(office, shop, pair):
    a, b = pair
    a.prompt()
    a.replace("src/cart.py", "price = 1\n", f"price = 1\nwide = max({', '.join(['price * 1000000'] * 8)})\n")
    a.stop()
    assert b.script("ruff format -q src && mv src/new.py src/newer.py && git commit -qm Mine src/mine.py").told == ""
    assert authors(office, shop) == {
        "src/cart.py": {a.identity: [[2, 11], [13, 13]]},
        "src/newer.py": {a.identity: [[1, 1]]},
    }


def test_mine_gives_an_agent_the_paths_to_commit(office, shop, pair):
    a, b = pair
    b.replace("src/cart.py", "price = 1", "price = 2")
    listed = b.execute("cd src && iacp changes --mine")
    assert listed.stdout == "cart.py\nmine.py\n"
    assert f"src/cart.py also has changes of {a.identity}" in listed.stderr
    b.must("git commit -qm Mine -- $(iacp changes --mine)")
    assert list(authors(office, shop)) == ["src/new.py"]
    assert "agent's own shell" in office.machine.iacp("changes", "--mine", cwd=shop, check=False).stderr


def test_the_hub_has_paths_hashes_and_ranges_and_no_contents(office, shop, pair):
    a, b = pair
    b.script("echo 'a private line' >> src/cart.py")

    def known():
        return {
            each.path: each
            for each in office.hub.admin.changes.list(limit=1000).changes
            if each.place.endswith(str(shop))
        }

    cart = known()["src/cart.py"]
    assert [(each.agent, each.lines) for each in cart.authors] == [(a.identity, [[3, 3]]), (b.identity, [[8, 8]])]
    assert cart.hash == office.sh(shop, "git hash-object src/cart.py").strip()
    assert not any(b"private line" in file.read_bytes() for file in office.machine.data.glob("iacp.db*"))
    b.must("IACP_FORCE=1 git commit -qam All")
    assert list(known()) == ["src/new.py"]


def test_a_session_that_is_cleared_keeps_its_work(office, shop):
    old = office.coder(shop)
    old.replace("src/cart.py", "price = 1", "price = 10")
    new = type(old)(office, shop)
    new.fire("SessionStart", source="clear")
    assert authors(office, shop) == {"src/cart.py": {new.identity: [[1, 1]]}}


def test_what_git_ignores_is_not_kept(office, shop, pair):
    _, b = pair
    b.write(".env", "SECRET=hunter2\n")
    b.read(".env")
    b.script("true")
    assert ".env" not in json.dumps(authors(office, shop))
    kept = [file for file in (office.machine.data / "checkouts").rglob("*") if file.is_file()]
    assert not any(b"hunter2" in file.read_bytes() for file in kept)
    assert {folder.stat().st_mode & 0o777 for folder in (office.machine.data / "checkouts").iterdir()} == {0o700}
