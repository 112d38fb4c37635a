def lanes(member, **fields):
    return {
        lane.agent[0]: [
            [(each.start, each.end, each.label) for each in track] for track in (lane.states, lane.holds, lane.waits)
        ]
        for lane in member.timeline.get(**fields).lanes
    }


def test_waiting_is_charged_to_the_contended_resource_within_the_window(team):
    dana, a, b, c = team.person("dana"), team.agent("a"), team.agent("b"), team.agent("c")
    held = a.take("db:orders").lease
    assert b.take("db:orders").status == "denied"
    b.take("api:free", "db:orders", queue=True, ttl=20)
    team.wait(100)
    c.take("db:orders", queue=True)
    a.take("api:other")
    team.wait(50)

    worst, *_ = dana.bottlenecks.get().resources
    assert (worst.resource, worst.waited, worst.waits, worst.waiting, worst.denied) == ("db:orders", 200, 2, 2, 1)
    assert [(each.waiter.holder, each.holders[0].holder) for each in dana.bottlenecks.get().blockages] == [
        (b.id, a.id),
        (c.id, a.id),
    ]
    dana.leases.revoke(id=held.id)
    team.wait(30)
    after = dana.bottlenecks.get()
    worst = after.resources[0]
    assert (worst.waited, worst.waiting, worst.granted, worst.expired, worst.preempted) == (220, 0, 3, 1, 1)
    assert (after.total.granted, dana.bottlenecks.get(seconds=40).resources[0].waited) == (4, 40)


def test_a_lane_has_states_holds_and_waits_also_of_an_agent_that_left(team):
    dana, a, b = team.person("dana"), team.agent("a"), team.agent("b")
    team.wait(10)
    a.agents.set_state(state="working")
    a.take("db:orders")
    b.take("db:orders", queue=True)
    team.wait(30)
    a.agents.leave()
    team.wait(20)
    assert lanes(dana, seconds=55) == {
        "a": [[(0, 5, "idle"), (5, 35, "working")], [(5, 35, "db:orders")], []],
        "b": [[(0, 55, "idle")], [(35, 55, "db:orders")], [(5, 35, "db:orders")]],
    }
    assert list(lanes(dana, limit=1, cursor=dana.timeline.get(limit=1).next)) == ["b"]


def test_spans_too_brief_to_see_are_drawn_together(team):
    agent = team.agent("a")
    for _ in range(100):
        for state, seconds in (("working", 3), ("idle", 1)):
            agent.agents.set_state(state=state)
            team.wait(seconds)
    (lane,) = agent.timeline.get(seconds=86_400).lanes
    assert len(lane.states) <= 2
    assert (lane.states[-1].label, sum(each.count for each in lane.states)) == ("working", 201)


def test_channels_mail_and_unanswered_requests_are_counted(team):
    dana = team.person("dana")
    for name in "ab":
        team.agent(name, answers=True, channels=["ops"])
    dana.say("Anyone?")
    dana.say("Noted", channel="design", intent="inform")
    assert dana.channels.list().channels == ["design", "general", "ops"]
    assert [(each.open, each.unread) for each in dana.inbox.counts().counts.values()] == [(1, 1), (1, 1)]
    assert [item.message.text for item in dana.bottlenecks.get().unanswered] == ["Anyone?"]
