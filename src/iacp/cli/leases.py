"""Taking, ending and listing leases."""

from datetime import timedelta
from typing import Annotated

import typer

from iacp.cli import context
from iacp.cli.options import duration_option
from iacp.cli.output import AsJson, complain, excerpt, print_json, print_table, say
from iacp.protocol import limits
from iacp.protocol.answers import Acquired
from iacp.protocol.durations import duration
from iacp.protocol.records import Lease, Mode

app = typer.Typer(help="Take, end and list leases.", no_args_is_help=True, rich_markup_mode=None)

LeaseId = Annotated[int, typer.Argument(metavar="ID", help="As `iacp lease list` shows it.")]
Reason = Annotated[str, typer.Option(help="What others are told.")]


@app.command()
def acquire(
    resources: Annotated[list[str], typer.Argument(help="Paths, patterns or names such as deploy:production.")],
    reason: Reason = "",
    ttl: Annotated[float, duration_option("How long it lasts unless renewed.")] = limits.DEFAULT_TTL,
    shared: Annotated[bool, typer.Option("--shared", help="Let other shared holders in.")] = False,
    queue: Annotated[bool, typer.Option("--queue", help="Stay in line, and get mail at your turn.")] = False,
    wait: Annotated[float, duration_option("Wait in line for this long, at most 5m.")] = 0,
    as_json: AsJson = False,
) -> None:
    """Lease all of the resources or none. Exits 1 if it is not granted."""
    hub = context.hub()
    names = context.resources(resources)
    mode: Mode = "shared" if shared else "exclusive"
    answer = hub.leases.acquire(resources=names, reason=reason, ttl=ttl, mode=mode, queue=queue, wait=wait)
    if answer.lease and answer.status == "queued" and not queue:
        hub.leases.release(id=answer.lease.id)
        answer = Acquired(status="denied", conflicts=answer.conflicts, text=f"It is still taken after {wait:g} s.")
    if as_json:
        print_json(answer)
    elif answer.status == "granted" and answer.lease:
        say(f"Lease {answer.lease.id} is yours for {_left(answer.lease)}, with fence {answer.lease.fence}.")
        if answer.text:
            say(answer.text)
    else:
        complain(answer.text)
    if answer.status != "granted":
        raise typer.Exit(1)


@app.command()
def renew(id: LeaseId, ttl: Annotated[float | None, duration_option("Default: as before.")] = None) -> None:
    """Keep a lease for longer."""
    say(f"Lease {id} now lasts {_left(context.hub().leases.renew(id=id, ttl=ttl).lease)}.")


@app.command()
def release(
    id: LeaseId,
    resources: Annotated[list[str] | None, typer.Argument(help="Give up only these.")] = None,
    note: Annotated[str, typer.Option(help="For whoever comes next.")] = "",
) -> None:
    """End a lease of your own, or leave the queue."""
    lease = context.hub().leases.release(id=id, note=note, resources=context.resources(resources or []) or None).lease
    say(f"Lease {id} is {lease.status}" + (f" for {', '.join(lease.resources)}." if lease.expires_in else "."))


@app.command()
def revoke(
    id: LeaseId,
    reason: Reason = "",
    waiter: Annotated[
        list[int] | None, typer.Option("--for", help="Only if it goes to this waiter; can be repeated.")
    ] = None,
) -> None:
    """End someone else's lease. Its holder gets mail."""
    revoked = context.hub().leases.revoke(id=id, reason=reason, waiters=waiter)
    say(f"Lease {id} is {revoked.lease.status}. {revoked.text.removeprefix('Revoked. ')}".rstrip())


@app.command()
def check(resource: str, fence: int) -> None:
    """Check a fence. It exits 0 if that lease still covers the resource, and 1 if not."""
    is_valid = context.hub().leases.check(resource=context.resources([resource])[0], fence=fence).valid
    say("valid" if is_valid else "not valid")
    raise typer.Exit(0 if is_valid else 1)


@app.command("list")
def list_leases(
    resources: Annotated[list[str] | None, typer.Argument(help="Only leases that overlap these.")] = None,
    as_json: AsJson = False,
) -> None:
    """List open leases."""
    pages = context.pages(context.hub().leases.list, resources=context.resources(resources) if resources else None)
    leases = [lease for page in pages for lease in page.leases]
    if as_json:
        print_json({"leases": leases})
    else:
        print_leases(leases)


def print_leases(leases: list[Lease]) -> None:
    print_table("Leases", ["Id", "Resources", "Holder", "Kind", "Left", "Reason"], map(_row, leases), "None.")


def _row(lease: Lease) -> list[str]:
    kind = lease.mode if lease.kind == "explicit" else lease.kind
    resources = excerpt(", ".join(lease.resources), 200)
    return [
        str(lease.id),
        resources,
        lease.holder,
        kind,
        "in line" if lease.status == "queued" else _left(lease),
        excerpt(lease.reason),
    ]


def _left(lease: Lease) -> str:
    return duration(timedelta(seconds=lease.expires_in))
