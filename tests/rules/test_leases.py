import pytest

from iacp.protocol import limits
from tests.support.team import REPO, refused


@pytest.mark.promise("exclusive")
def test_a_denial_says_who_holds_what_why_and_until_when_and_grants_nothing(team):
    a, b = team.coder("a"), team.coder("b")
    a.take("src/cart.py", reason="migrate prices")
    team.wait(180)
    denied = b.take("deploy:staging", "src/**")
    assert (denied.status, denied.lease, denied.conflicts[0].expires_in) == ("denied", None, 420)
    assert denied.text.startswith('src/cart.py is leased by a@mac:1 ("migrate prices") for another 7 min.')
    assert a.take("deploy:staging").status == "granted"


@pytest.mark.promise("exclusive")
def test_shared_holders_exclude_only_an_exclusive_one(team):
    a, b, c = (team.agent(name) for name in "abc")
    assert [each.take("db:main", mode="shared").status for each in (a, b)] == ["granted", "granted"]
    assert len(c.take("db:main").conflicts) == 2
    assert a.take("db:main").status == "denied"


@pytest.mark.promise("exclusive")
def test_every_grant_has_a_higher_fence_also_after_a_restart(team):
    a, b = team.agent("a"), team.agent("b")
    first = a.take("x:1").lease
    a.leases.release(id=first.id)
    team.restart()
    second = b.take("x:1").lease
    assert first.fence < second.fence < a.take("x:2").lease.fence
    assert [b.leases.check(resource="x:1/part", fence=each.fence).valid for each in (first, second)] == [False, True]
    assert not b.leases.check(resource="x:*", fence=second.fence).valid


def test_asking_again_renews_and_a_holder_never_conflicts_with_itself(team):
    agent = team.agent("a")
    first = agent.take("x:1", "x:2").lease
    team.wait(100)
    again = agent.take("X:2", "x:1").lease
    assert (again.id, again.fence, again.expires_in) == (first.id, first.fence, 600)
    assert agent.take("x:*").status == "granted"


@pytest.mark.promise("exclusive")
def test_two_jobs_under_one_identity_exclude_each_other(team):
    agent = team.agent("a")
    assert [agent.take("x:1", owner=owner).status for owner in ("job1", "job2", None)] == ["granted", *["denied"] * 2]


@pytest.mark.promise("bounded")
def test_expiry_is_judged_inside_an_operation_and_is_final(team):
    a, b = team.agent("a"), team.agent("b")
    lease = a.take("x:1", ttl=10).lease
    team.sleep(10)
    with refused("lease_lost"):
        a.leases.renew(id=lease.id)
    team.skew = -3600
    team.restart()
    assert a.leases.release(id=lease.id).lease.status == "expired"
    assert b.take("x:1").status == "granted"


@pytest.mark.promise("bounded")
def test_a_lease_found_overdue_gets_one_grace(team):
    a, b = team.agent("a"), team.agent("b")
    a.take("x:1")
    team.sleep(700)
    assert b.take("x:1").conflicts[0].expires_in == 30
    team.sleep(700)
    team.restart()
    assert b.take("x:1").status == "granted"


def test_a_holder_can_renew_within_its_grace(team):
    agent = team.agent("a")
    lease = agent.take("x:1").lease
    team.sleep(700)
    assert agent.leases.renew(id=lease.id).lease.expires_in == 600


def test_only_its_holder_renews_or_releases_and_only_a_person_revokes(team):
    a, b = team.agent("a"), team.agent("b")
    lease = a.take("x:1").lease
    with refused("lease_lost"):
        b.leases.renew(id=lease.id)
    for attempt in (b.leases.release, b.leases.revoke):
        with refused("forbidden"):
            attempt(id=lease.id)
    assert team.person("dana").leases.revoke(id=lease.id, reason="stuck").lease.status == "revoked"
    assert 'revoked by dana ("stuck")' in a.mail()[0]


def test_a_list_can_keep_to_what_overlaps(team):
    agent = team.coder("a")
    agent.take("src/a.py")
    agent.take("docs")
    assert [lease.resources for lease in agent.leases.list(resources=["src"]).leases] == [[f"file:{REPO}/src/a.py"]]


def test_limits_on_leases(team, monkeypatch):
    monkeypatch.setattr(limits, "OPEN_LEASES", 2)
    agent = team.coder("a")
    with refused("over_limit"):
        agent.take(*(f"x:{number}/*" for number in range(9)))
    agent.take("x:1")
    assert all(agent.edit(name).proceed for name in "abc")
    with refused("over_limit"):
        agent.take("x:2")


def test_a_coding_agents_activity_renews_what_it_asked_for_but_not_its_jobs(team):
    agent = team.coder("a")
    agent.take("x:mine", ttl=100)
    agent.take("x:job", ttl=100, owner="job")
    for _ in range(5):
        team.wait(60)
        agent.moment("tool")
    assert [lease.resources for lease in agent.leases.list().leases] == [["x:mine"]]


@pytest.mark.promise("exclusive")
def test_an_edit_is_denied_in_one_checkout_and_its_agent_told_once_when_the_file_is_free(team):
    a, b = team.coder("a"), team.coder("b")
    assert a.edit("/work/shop/src/cart.py").model_dump(exclude_defaults=True) == {}
    for _ in range(2):
        denied = b.edit("free.py", "src/cart.py")
    assert not denied.proceed
    assert "src/cart.py is being edited by a@mac:1" in denied.text
    assert b.leases.list(holder=b.id).leases == []
    a.moment("stop")
    (notice,) = b.mail()
    assert notice.startswith("src/cart.py is free")
    assert b.edit("src/cart.py").proceed


def test_a_file_is_not_called_free_while_another_lease_covers_it(team):
    a, b = team.coder("a"), team.coder("b")
    leases = [a.take(each).lease for each in ("src", "src/*.py")]
    b.edit("src/cart.py")
    a.leases.release(id=leases[0].id)
    assert b.mail() == []
    a.leases.release(id=leases[1].id)
    assert len(b.mail()) == 1


@pytest.mark.promise("bounded")
def test_a_wanted_file_is_let_go_two_minutes_after_its_last_edit(team):
    a, b = team.coder("a"), team.coder("b")
    a.edit("a.py")
    assert not b.edit("a.py").proceed
    team.wait(100)
    a.edit("a.py")
    team.wait(119)
    a.moment("tool")
    assert b.mail() == []
    team.wait(1)
    assert "is free" in b.mail()[0]
    assert "no longer yours" in a.mail()[0]


def test_an_unwanted_edit_lease_lasts_the_turn_but_yields_at_once_when_stale(team):
    a, b = team.coder("a"), team.coder("b")
    a.edit("a.py")
    for _ in range(4):
        team.wait(300)
        a.moment("tool")
    assert len(a.leases.list().leases) == 1
    assert b.edit("a.py").proceed


def test_across_checkouts_an_edit_goes_ahead_and_both_are_warned_once(team):
    a, b = team.coder("a"), team.coder("b", root="/work/tree")
    a.edit("a.py")
    warned = b.edit("a.py")
    assert warned.proceed
    assert "may conflict" in warned.text
    assert (b.edit("a.py").text, a.edit("a.py").text) == ("", "")
    (notice,) = a.mail()
    assert b.id in notice


@pytest.mark.promise("kept")
def test_a_session_that_ends_keeps_its_mail_but_not_the_notices_about_its_edits(team):
    a, b, c = team.coder("a"), team.coder("b", root="/work/tree"), team.coder("c")
    a.edit("a.py")
    b.edit("a.py")
    c.edit("c.py")
    a.edit("c.py")
    c.moment("stop")
    b.say("Prices are in cents now.", to=[a.id])
    assert len(a.mail()) == 3
    a.moment("end")
    assert a.mail() == ["Prices are in cents now."]


def test_the_same_folder_on_another_machine_is_another_checkout(team):
    team.coder("a@mac:1").edit("a.py")
    assert team.coder("a@ci:1").edit("a.py").proceed


@pytest.mark.promise("exclusive")
def test_an_explicit_lease_conflicts_with_edits_everywhere_but_its_holders(team):
    a, b = team.coder("a"), team.coder("b", root="/work/tree")
    a.take("src/**", owner="job")
    assert a.edit("src/a.py").proceed
    assert not b.edit("src/b.py").proceed
    b.edit("docs/a.md")
    assert a.take("docs").status == "denied"


def test_an_edit_outside_the_checkout_takes_no_lease(team):
    agent = team.coder("a")
    assert agent.edit("/tmp/notes.txt", "../shop2/a.py").proceed
    assert agent.leases.list().leases == []


@pytest.mark.promise("bounded")
def test_leases_still_expire_after_the_machines_clock_is_set_back(team):
    a, b = team.agent("a"), team.agent("b")
    team.skew = -80_000
    a.take("x:1", ttl=60)
    team.sleep(61)
    assert b.take("x:1").status == "granted"


@pytest.mark.promise("bounded")
def test_no_fence_outlives_its_lease_while_the_store_cannot_be_written(team):
    agent = team.agent("a")
    lease = agent.take("x:1", ttl=10).lease
    team.fail_writes()
    team.sleep(10)
    assert not agent.leases.check(resource="x:1", fence=lease.fence).valid


def test_only_editing_renews_an_edit_lease(team):
    agent = team.coder("a")
    agent.edit("a.py")
    with refused("invalid_field"):
        agent.leases.renew(id=1, ttl=86_400)


def test_a_wildcard_finds_the_one_lease_among_hundreds_and_a_waiter_outlasts_them_all(team):
    many, asker = team.agent("many"), team.agent("asker")
    held = [many.take(f"file:h/src/{number}.py").lease.id for number in range(250)]
    assert [each.resources for each in asker.take("file:h/**/2*49.py").conflicts] == [["file:h/src/249.py"]]
    waiting = asker.take("file:h/src", queue=True).lease
    assert len(many.mail()) == 50
    for id in held:
        assert asker.leases.get(id=waiting.id).lease.status == "queued"
        many.leases.release(id=id)
    assert asker.leases.get(id=waiting.id).lease.status == "granted"


def test_a_clock_that_is_set_back_and_put_right_again_expires_nothing(team):
    agent = team.agent("a")
    agent.take("x:1", ttl=60)
    for team.skew in (-3600, 0):
        team.sleep(0.5)
        (lease,) = agent.leases.list().leases
    assert lease.expires_in == 59


def deep_files(folder, count=limits.RESOURCES):
    return [f"file:{REPO}/{folder}-{number}/{'a/' * 59}b.py" for number in range(count)]


def test_an_agents_leases_are_limited_by_their_size_and_releasing_makes_room(team):
    agent = team.agent("a")
    first, _ = (agent.take(*deep_files(folder)).lease for folder in "xy")
    with refused("over_limit") as caught:
        agent.take(*deep_files("z"))
    assert "50,000 segments" in caught.value.detail
    assert team.agent("b").take(*deep_files("w")).status == "granted"
    with refused("over_limit"):
        agent.take(*deep_files("w"), queue=True)
    agent.leases.release(id=first.id)
    assert agent.take(*deep_files("z")).status == "granted"


def test_more_identities_get_no_more_room_than_their_workspace_has(team, monkeypatch):
    monkeypatch.setattr(limits, "WORKSPACES_WEIGHT", 140)
    team.agent("a").take(*deep_files("x", 2))
    team.restart()
    with refused("over_limit") as caught:
        team.agent("b").take(*deep_files("y", 1))
    assert "this workspace" in caught.value.detail


def test_the_guess_is_made_only_where_a_checkouts_hooks_do_not_work_out_conflicts(team):
    a, b, old = (team.coder(name, root=f"/work/{name}") for name in ("a", "b", "old"))
    for each in (a, b):
        each.conflicts.report(checkout={"repo": "github.com/acme/shop", "root": f"/work/{each.id[0]}"})
    assert (a.edit("a.py").text, b.edit("a.py").text) == ("", "")
    assert old.edit("a.py").text.count("may conflict") == 2


def test_an_edit_too_deep_to_lease_still_stops_for_a_lease_above_it(team):
    a, b, deep = team.coder("a"), team.coder("b"), f"src/{'a/' * 1900}a.py"
    assert b.edit(deep).proceed
    assert a.take("src/").status == "granted"
    assert not b.edit(deep).proceed
