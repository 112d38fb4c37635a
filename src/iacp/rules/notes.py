"""Notes: small facts that everyone in the workspace should know."""

from datetime import timedelta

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
            raise not_found(f"note {quote(key)} to clear", "Use a key that notes.list gives.")
        return OneNote(note=_clear(world, old, caller.id) if old.value else old)
    if not (old and old.value) and len(_in_force(world)) >= limits.NOTES:
        raise Refusal("over_limit", f"A workspace has at most {limits.NOTES:,} notes.", "Clear some.")
    expires_at = world.now + timedelta(seconds=command.ttl) if command.ttl else None
    if old and old.value == value:
        # Saying it again keeps it alive, and is no news.
        same = old.but(expires_at=expires_at)
        return OneNote(note=old if same == old else world.announce("note.renewed", same))
    note = NoteEntry(key=key, value=value, author=caller.id, at=world.now, expires_at=expires_at, seq=world.seq + 1)
    return OneNote(note=world.announce("note.set", note))


def list_notes(world: World, caller: Caller, command: ListNotes) -> Notes:
    notes, cursor = page(_in_force(world), command)
    return Notes(notes=list(notes), next=cursor, seq=world.seq)


def fall_due(world: World, note: NoteEntry) -> None:
    if note.value:
        _clear(world, note, HUB)
    else:
        world.put(note.but(is_forgotten=True))


def _in_force(world: World) -> list[NoteEntry]:
    return [note for note in world.state.notes.all() if note.value]


def _clear(world: World, note: NoteEntry, author: str) -> NoteEntry:
    cleared = note.but(value="", author=author, at=world.now, expires_at=None, seq=world.seq + 1)
    return world.announce("note.cleared", cleared)
