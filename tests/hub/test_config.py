import pytest

from iacp.hub.config import ConfigFile


@pytest.fixture
def path(tmp_path):
    return tmp_path / "iacp.toml"


@pytest.mark.parametrize("duration", ["600", "600.0", '"600"', '"600s"', '"10m"', "'10 min'"])
@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_a_file_as_people_save_it_reads_the_same(path, duration, start, newline):
    path.write_bytes((start + newline.join(["# café", "[[rule]]", f"max_ttl = {duration}  ", ""])).encode())
    assert [rule.max_ttl for rule in ConfigFile(path).current().policy.rules] == [600]


@pytest.mark.parametrize(
    ("content", "named"),
    [
        ("[[rule]]\n[[rule]]\npriorty = 1", "rule 2 has the unknown key `priorty`; did you mean `priority`"),
        ('[[rule]]\nmax_hold = "soon"', "rule 1, `max_hold`"),
        ("[[rule]]\npriority = true", "rule 1, `priority`"),
        ('[[rule]]\nedits = "allow"', "rule 1, `edits`"),
        ('[[rule]]\nresource = "deploy:"', "rule 1, `resource`"),
        ('[[rule]]\nagent = "rollback"\npriority = 5', "also needs `token`"),
        ("[[rules]]\npriority = 1", "`rules` is not a key"),
        ("[rule]\npriority = 1", "double brackets"),
        ("[[rule]]\nmax_ttl = 10m", "line 2"),
    ],
)
def test_a_mistake_names_the_file_and_the_key_and_the_old_policy_stays(path, content, named):
    path.write_text("[[rule]]\npriority = -3")
    config = ConfigFile(path)
    good = config.current().policy
    path.write_text(content)
    assert config.current().policy.rules == good.rules
    assert config.current().policy.problem.startswith(str(path))
    assert named in config.current().policy.problem
    path.unlink()
    assert (config.current().policy.rules, config.current().policy.problem) == ([], None)


def test_the_hub_does_not_start_on_a_wrong_file(machine):
    machine.data.mkdir()
    (machine.data / "iacp.toml").write_text("[[rule]]\nmax_tll = 5")
    (line,) = machine.iacp("serve", "--port", "0", check=False).stderr.splitlines()
    assert "iacp.toml: rule 1 has the unknown key `max_tll`" in line
