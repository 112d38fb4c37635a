import pytest

from tests.support.team import give_up, holders

URGENT = '[[rule]]\ntoken = "oncall"\nresource = "deploy:production"\npriority = 10\n'


@pytest.fixture
def oncall(team):
    return team.agent("o", token=team.token(name="oncall", role="agent", person="dana", identity="*"))


def test_priority_orders_the_line_and_takes_nothing_from_a_holder(team, oncall):
    team.configure(URGENT)
    a, b = team.agent("a"), team.agent("b")
    a.take("deploy:production")
    b.take("deploy:production", queue=True)
    team.wait(500)
    assert "next in line" in oncall.take("deploy:production", queue=True).text
    assert holders(a) == ["a"]
    give_up(a)
    assert holders(a) == ["o"]


@pytest.mark.promise("fair")
def test_waiting_raises_priority(team, oncall):
    team.configure(URGENT)
    a, b = team.agent("a"), team.agent("b")
    a.take("deploy:production", ttl=3600)
    b.take("deploy:production", queue=True)
    team.wait(601)
    oncall.take("deploy:production", queue=True)
    give_up(a)
    assert holders(a) == ["b"]


def test_an_agent_cannot_raise_its_own_priority(team, oncall):
    team.configure(URGENT)
    assert team.agent("oncall").take("deploy:production", mode="shared").lease.priority == 0
    asked = (["deploy:production/eu"], ["deploy:production", "api:payments"], ["deploy:*"])
    assert [oncall.take(*each, mode="shared").lease.priority for each in asked] == [10, 0, 0]


def test_the_longest_ttl_holds_for_renewals_and_for_wider_requests(team):
    team.configure('[[rule]]\nagent = "ci"\nmax_ttl = "1h"\n[[rule]]\nresource = "db:main"\nmax_ttl = 60')
    agent = team.agent("a")
    lease = agent.take("db:*").lease
    assert (lease.expires_in, agent.leases.renew(id=lease.id, ttl=900).lease.expires_in) == (60, 60)
    assert agent.take("x:1").lease.expires_in == 600
    agent.agents.leave()
    assert team.agent("ci").take("db:main", ttl=7200).lease.expires_in == 3600


@pytest.mark.promise("fair")
def test_the_longest_hold_counts_only_time_in_which_others_wait(team):
    team.configure('[[rule]]\nmax_hold = "100s"')
    a, b = team.agent("a"), team.agent("b")
    lease = a.take("x:1").lease
    b.take("x:1", queue=True)
    team.wait(60)
    give_up(b)
    team.wait(300)
    b.take("x:1", queue=True)
    assert a.leases.renew(id=lease.id).lease.expires_in == 40
    assert a.take("x:1", "x:2").lease.status == "granted"
    team.wait(40)
    assert holders(a) == ["b"]
    assert "as long as the policy allows" in a.mail()[-1]


@pytest.mark.parametrize(
    ("path", "proceed", "told"), [("web/uv.lock", True, 0), ("NEWS.md", True, 1), ("a.py", False, 2)]
)
def test_edit_conflicts_can_warn_or_be_ignored(team, path, proceed, told):
    team.configure('[[rule]]\nresource = "*.lock"\nedits = "ignore"\n[[rule]]\nresource = "NEWS.md"\nedits = "warn"')
    a, b = team.coder("a"), team.coder("b")
    a.edit(path)
    rulings = [b.edit(path), b.edit(path)]
    assert [each.proceed for each in rulings] == [proceed] * 2
    assert sum(a.id in each.text for each in rulings) == told
    assert not team.coder("c").moment("git", action="reset", paths=[path]).proceed


def test_explain_names_the_rule_behind_each_setting(team, oncall):
    team.configure(f'{URGENT}[[rule]]\npriority = -1\nmax_ttl = "10m"')
    settings = team.person("dana").policy.explain(agent="o", resource="deploy:production").settings
    assert {name: (each.value, each.rule) for name, each in settings.items()} == {
        "priority": (10, 1),
        "max_ttl": (600, 2),
        "max_hold": (None, None),
        "edits": ("deny", None),
    }
