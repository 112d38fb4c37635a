import os

import pytest

from iacp.coding.command_rules import read

GOOD = '[[command]]\nmatch = "./deploy.sh production*"\nlease = "deploy:production"\n'


def rules_in(folder, content):
    (folder / ".iacp.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    rules, mistakes = read(str(folder))
    return [(rule.pattern.text, rule.resources, rule.reason) for rule in rules], mistakes


@pytest.mark.parametrize("saved", [GOOD, f"\ufeff{GOOD}", GOOD.replace("\n", "\r\n"), f"# é\n\n{GOOD.rstrip()}"])
def test_it_reads_the_same_however_it_was_saved(tmp_path, saved):
    assert rules_in(tmp_path, saved) == ([("./deploy.sh production*", ["deploy:production"], "deploy.sh")], [])


def test_a_rule_may_name_several_resources_and_a_reason(tmp_path):
    text = '[[command]]\nmatch = "make e2e"\nlease = ["db:test", "port:3000"]\nreason = "browser tests"'
    assert rules_in(tmp_path, text) == ([("make e2e", ["db:test", "port:3000"], "browser tests")], [])


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("table", "line", "cause"),
    [
        ('match = "make"', 5, "`lease` is missing"),
        ('lease = "a:b"', 5, "`match` is missing"),
        ('match = "make"\nlease = "production"', 7, '"production" is not a resource'),
        ('match = "make"\nlease = "db:a/../b"', 7, "is not a resource"),
        ('match = "make"\nlease = []', 7, "`lease` must be one line in quotes"),
        ('lease = "a:b"\nmatch = 3', 7, "`match` must be one line in quotes"),
        ('match = "make\N{NO-BREAK SPACE}e2e"\nlease = "a:b"', 6, "the invisible character U+00A0"),
        ('match = "*"\nlease = "a:b"', 6, "must begin with the name of a program"),
        ('match = ""\nlease = "a:b"', 6, "must begin with the name of a program"),
        ('match = "A=1 make"\nlease = "a:b"', 6, "must begin with the name of a program"),
        ('match = "make && make"\nlease = "a:b"', 6, "must be one command"),
        ('match = "echo \'a"\nlease = "a:b"', 6, "a quote that is not closed"),
        ('match = "make"\nlease = "a:b"\npriority = 100', 8, '"priority" is none of'),
    ],
)
def test_a_mistake_is_named_with_its_line_and_spares_the_other_rules(tmp_path, table, line, cause, ending):
    rules, (mistake,) = rules_in(tmp_path, f"{GOOD}\n[[command]]\n{table}\n{GOOD}".replace("\n", ending))
    assert (len(rules), f".iacp.toml, line {line}: " in mistake, cause in mistake) == (2, True, True), mistake


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (f"{GOOD}[[command]]\nmatch = make\n", "line 5"),
        (f"{GOOD}[[rule]]\npriority = 100\n", 'line 4: "rule" is ignored'),
        (GOOD.replace("[[command]]", "\n[command]"), 'line 2: "command" is ignored'),
        ('\ncommand = [{match = "make"}]', "line 2: `lease` is missing"),
        (GOOD.encode("utf-16"), "utf-8"),
        ("a = " + "[" * 5000, "cannot be read"),
        ("#" * 70_000, "at most 64 KiB"),
    ],
    ids=range(7),
)
def test_a_file_of_the_wrong_shape_says_why(tmp_path, content, cause):
    assert cause in rules_in(tmp_path, content)[1][0]


def test_a_link_to_something_endless_is_not_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / ".iacp.toml").symlink_to("pipe")
    assert "must be a file" in read(str(tmp_path)).mistakes[0]
