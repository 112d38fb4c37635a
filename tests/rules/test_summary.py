def texts(summary):
    return {name: [each.text for each in getattr(summary, name)] for name in ("finished", "decided", "failed", "open")}


def test_it_says_what_was_finished_decided_and_failed_since_then_and_what_is_open(team):
    owner, a, b = team.person("owner"), team.coder("a"), team.coder("b")

    def do(title, **outcome):
        a.tasks.finish(id=a.tasks.claim(id=owner.tasks.create(title=title).task.id).task.id, **outcome)

    do("Yesterday's")
    team.wait(600)
    do("Cents", result="12 files")
    do("Tax", status="failed", result="No rates")
    a.reply(owner.say("How many orders?", to=["a"]), "42")
    owner.say("", reply_to=b.messages.ask(text="Ship?", options=["Yes"]).question.id, choice="Yes")
    owner.leases.revoke(id=b.take("db:orders").lease.id, reason="stuck")
    b.tasks.claim(id=owner.tasks.create(title="Docs").task.id, ttl=5)
    a.edit("a.py")
    team.wait(5)
    a.moment("waiting", detail="waiting for permission to use Bash")
    assert texts(owner.summary.get(seconds=300)) == {
        "finished": ['a-1 did task 2 ("Cents"): "12 files"', 'a-1 answered owner ("How many orders?"): "42"'],
        "decided": ['owner answered b-1 ("Ship?"): "Yes"', 'owner took db:orders from b-1 ("stuck")'],
        "failed": ['a-1 could not do task 3 ("Tax"): "No rates"', "b-1 let its claim on task 4 lapse"],
        "open": [
            "a@mac:1 is blocked: waiting for permission to use Bash (github.com/acme/shop · main). "
            "Go to the terminal of a-1.",
            'task 4 ("Docs") is ready',
        ],
    }
    team.wait(2 * 86_400)
    assert len(owner.summary.get(seconds=3 * 86_400).finished) == 3


def test_a_deleted_question_is_not_brought_back(team):
    owner, a = team.person("owner"), team.coder("a")
    request = owner.say("the password is hunter2", to=["a"])
    a.reply(request)
    owner.messages.delete(id=request.id)
    assert "hunter2" not in owner.summary.get().model_dump_json()
