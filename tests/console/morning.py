"""A hub with a past: fifty minutes of a team's work, run on the real engine with a clock that ends at the present."""

from datetime import UTC, datetime, timedelta

from tests.support.team import Team, checkout

PERSON = "you"


class Past(Team):
    """It begins `seconds_ago`, and writes the database that the machine's hub will open."""

    def __init__(self, machine, seconds_ago):
        machine.env["USER"] = PERSON
        machine.data.mkdir(mode=0o700)
        self._began = datetime.now(UTC) - timedelta(seconds=seconds_ago)
        super().__init__(machine.data / "iacp.db")

    def restart(self):
        # Before the first write, because a hub's time never goes back.
        self.now = self._began
        super().restart()


def serve_morning(machine):
    team = Past(machine, seconds_ago=50 * 60)
    _play(team)
    team.store.close()
    return machine.serve()


def _play(team):
    you = team.person(PERSON)
    token = team.token(name="laptop", role="agent", person=PERSON, identity="*")

    def agent(name, doing, branch="main", repo="github.com/acme/shop", **profile):
        member = team.agent(name, token, checkout=checkout(f"/src/{branch}", branch, repo), **profile)
        member.agents.set_state(state="working", detail=doing)
        return member

    def minutes(count):
        team.wait(60 * count)

    claude = agent("claude@mac:8f3a2c", "moving prices to cents", "prices-in-cents")
    codex = agent("codex@mac:41b7e0", "adding gift cards", "gift-cards")
    gemini = agent("gemini@mac:c09d11", "rewriting the checkout guide", "guides", "github.com/acme/docs")
    deployer = agent("deployer@ci:1", "releasing 4.2", role="release")
    tester = agent("tester@ci:1", "running the browser tests", role="qa")
    analyst = agent("analyst@ci:1", "writing the weekly report", repo="github.com/acme/reports")

    # The bottleneck: two waits for the database, of 12 minutes and of 7 and a half.
    migration = claude.take("db:orders", reason="migrating prices", ttl=3600).lease
    minutes(2)
    codex_wait = codex.take("db:orders", queue=True, mode="shared").lease
    team.wait(270)
    tester_wait = tester.take("db:orders", queue=True, mode="shared").lease
    deployer.take("db:orders")
    team.wait(450)
    claude.leases.release(id=migration.id)
    codex.leases.renew(id=codex_wait.id)
    tester.leases.renew(id=tester_wait.id)
    minutes(4)
    codex.leases.release(id=codex_wait.id)

    # More leases and more denials than the database, and no time lost.
    for _ in range(4):
        guide = gemini.take("guide.md").lease
        analyst.take("file:github.com/acme/docs/guide.md")
        minutes(1)
        gemini.leases.release(id=guide.id)
        minutes(1)
    gemini.agents.set_state(state="idle")
    analyst.agents.set_state(state="idle")

    question = you.say("Is the migration safe to run twice?", to=[claude.id], channel="github.com/acme/shop")
    claude.reply(question, "Yes. It skips rows that **already have** `price_cents`:\n\n- 48,210 moved\n- 0 failed")
    claude.agents.set_state(state="idle")
    minutes(6)
    claude.agents.set_state(state="working", detail="updating the cart's totals")
    claude.take("src/cart.py", reason="totals in cents", ttl=3600)
    you.leases.revoke(id=deployer.take("deploy:production").lease.id)
    tester.take("deploy:staging", reason="browser tests on 4.2", ttl=3600)
    tests = you.tasks.create(title="Run the browser tests").task
    you.tasks.create(title="Release 4.2", after=[tests.id], assignee=deployer.id)
    tester.tasks.claim(id=tests.id, ttl=3600)
    you.notes.set(key="freeze", value="No deploys to production after 16:00")
    for member in (claude, codex, deployer, analyst):
        member.seen(member.inbox.list())
    analyst.agents.set_state(state="working", detail="writing the weekly report")
    minutes(9)

    tester.seen(tester.inbox.list())
    you.say("Please rebase on main before you push.", to=[codex.id], channel="github.com/acme/shop")
    analyst.messages.ask(text="Should the report count refunds?", options=["Count them", "Leave them out"])
    minutes(4)
    deployer.take("deploy:staging", queue=True, reason="releasing 4.2")
    deployer.agents.set_state(state="working", detail="releasing 4.2")
    minutes(3)
    codex.agents.set_state(state="blocked", detail="Bash: npm publish")
    minutes(2)
