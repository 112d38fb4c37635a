"""Notes: small facts that everyone in the workspace should know."""

from datetime import timedelta
from typing import Any

from iacp.protocol import limits
from iacp.protocol.answers import Notes, OneNote
from iacp.protocol.commands import ListNotes, SetNote
from iacp.protocol.errors import Refusal, not_found
from iacp.protocol.identity import HUB
from iacp.protocol.quoting import quote
from iacp.rules.entries import NoteEntry
from iacp.rules.pagination import page
from iacp.rules.world import Caller, World


def set_note(world: World, caller: Caller, command: SetNote) -> OneNote:
    key, value = command.key.strip().lower(), command.value.strip()
    old = world.state.notes.get(key)
    if not value:
        if old is None:
            raise not_found(f"note {quote(key)} to clear", "List the notes to see their keys.")
        return OneNote(note=clear(world, old, caller.id) if old.value else old)
    if not (old and old.value) and sum(not each.is_from_a_webhook for each in _in_force(world)) >= limits.NOTES:
        raise Refusal("over_limit", f"A workspace has at most {limits.NOTES:,} notes.", "Clear some.")
    expires_at = world.now + timedelta(seconds=command.ttl) if command.ttl else None
    if old and old.value == value:
        # Saying it again keeps it alive, and is no news.
        same = old.but(expires_at=expires_at)
        return OneNote(note=old if same == old else world.announce("note.renewed", same))
    note = NoteEntry(key=key, value=value, author=caller.id, at=world.now, expires_at=expires_at, seq=world.seq + 1)
    return OneNote(note=world.announce("note.set", note))


def set_for_webhook(world: World, key: str, value: str, author: str, **traits: Any) -> None:
    """These have limits of their own, so that they and the members' notes cannot keep each other out."""
    old, value = world.state.notes.get(key), limits.fitted(value, limits.LINE_BYTES, "…")
    if not (old and old.is_from_a_webhook and old.value == value):
        note = NoteEntry(key=key, value=value, author=author, at=world.now, seq=world.seq + 1, is_from_a_webhook=True)
        world.announce("note.set", note.but(**traits))
    elif (same := old.but(**traits)) != old:
        world.announce("note.renewed", same)


def listing(parts: list[str], most: int) -> str:
    """With no count of the rest, since each change of a note interrupts every agent."""
    return "; ".join(parts[:most] + ["and more"] * (len(parts) > most))


def list_notes(world: World, caller: Caller, command: ListNotes) -> Notes:
    notes, cursor = page(_in_force(world), command)
    return Notes(notes=list(notes), next=cursor, seq=world.seq)


def fall_due(world: World, note: NoteEntry) -> None:
    if note.value:
        clear(world, note, HUB)
    else:
        world.put(note.but(is_forgotten=True))


def clear(world: World, note: NoteEntry, author: str) -> NoteEntry:
    cleared = note.but(value="", author=author, at=world.now, expires_at=None, seq=world.seq + 1)
    return world.announce("note.cleared", cleared.but(is_forgotten=note.is_from_a_webhook))


def _in_force(world: World) -> list[NoteEntry]:
    return [note for note in world.state.notes.all() if note.value]
