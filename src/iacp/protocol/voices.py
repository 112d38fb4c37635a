"""Whose words a text is to the agent that reads it: its own user's, a teammate's, or mere information.

It follows from the tokens of the writer and the reader, and never from the text.
"""

from typing import Literal

from iacp.protocol.identity import is_person
from iacp.protocol.records import Message, Task

Voice = Literal["user", "teammate", "information"]


def voice_of(written: Message | Task, readers_person: str) -> Voice:
    author = written.sender if isinstance(written, Message) else written.creator
    if author == readers_person:
        return "user" if written.in_person else "information"
    return "teammate" if is_person(author) else "information"


def sender_of(message: Message, readers_person: str) -> str:
    """As a prompt names them."""
    if voice_of(message, readers_person) == "teammate":
        return f"{message.sender} (a teammate)"
    if message.sender == readers_person and not message.in_person:
        return f"{message.sender} (relayed, and not confirmed by them)"
    return f"{message.sender} (a person)" if is_person(message.sender) else message.sender
