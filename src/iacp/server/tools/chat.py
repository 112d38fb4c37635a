"""Tools for talking."""

from iacp.handoff import ToolResults, explain
from iacp.protocol import operations as ops
from iacp.protocol.answers import Asked
from iacp.protocol.records import Intent, Message, Record
from iacp.server.tools.context import call, confirm, cut_to_fit, showing_what_was_missed, whose_words

MOST_LISTED = 20
# Some clients give up on a tool after a minute.
ASK_WAITS = 50


class Sent(Record):
    id: int
    thread: int
    channel: str
    to: list[str]
    warnings: list[str] = []


class Read(Record):
    messages: list[Message]
    next: str | None = None


async def post(
    text: str,
    to: list[str] | None = None,
    reply_to: int | None = None,
    intent: Intent | None = None,
    channel: str | None = None,
    options: list[str] | None = None,
    choice: str | None = None,
) -> ToolResults[Sent]:
    """Write to your channel, or answer message `reply_to`. `to` (people, roles, agents) puts it in their inbox.
    Use intent "request" only if you need an answer. `choice` picks one of a question's `options`."""
    posting = ops.messages_post(
        text=text, to=to or [], reply_to=reply_to, intent=intent, channel=channel, options=options or [], choice=choice
    )
    async with showing_what_was_missed("then post again only if your reply is still needed"):
        posted = await call(posting)
    message = posted.message
    sent = Sent(id=message.id, thread=message.thread, channel=message.channel, to=message.to, warnings=posted.warnings)
    if message.intent != "request":
        return explain(sent, "Sent. Go on.")
    if not (await call(ops.inbox_deliveries(messages=[message.id]))).deliveries:
        return explain(sent, "It reached no inbox, so expect no answer. Address someone with `to` if you need one.")
    return explain(sent, "Sent. The answer will come as mail, even if you have ended your turn. Go on or stop.")


async def ask(
    text: str = "", options: list[str] | None = None, to: list[str] | None = None, id: int | None = None
) -> ToolResults[Asked]:
    """Ask your person (or those in `to`) and wait for the answer. `id` goes on waiting for an earlier question."""
    asked = await call(ops.messages_ask(text=text, options=options or [], to=to or [], id=id, wait=ASK_WAITS))
    steps = {
        "answered": "output.answer is that person's answer to your question, and to nothing more. Go on.",
        "dismissed": "They closed it without an answer, which is no approval. Do not ask again.",
        "waiting": f"No answer yet. Call ask(id={asked.question.id}) to wait on, or stop: it will come as mail.",
    }
    return explain(asked, steps[asked.status])


async def inbox(ack: list[int] | None = None, claim: int | None = None, wait: float = 0) -> ToolResults[Read]:
    """Read your unread mail (waiting up to `wait` seconds for some), else your open requests.
    `ack` dismisses messages by id. `claim` reserves a request that was offered to several agents."""
    if ack:
        await call(ops.inbox_ack(messages=ack))
    if claim is not None:
        await call(ops.messages_claim(id=claim))
    mail = await call(ops.inbox_list(limit=MOST_LISTED, unread=True, wait=wait))
    more = " More mail waits: call inbox again afterwards." if mail.next else ""
    if not mail.items:
        mail = await call(ops.inbox_list(limit=MOST_LISTED))
    await confirm(mail.receipt)
    requests = ", ".join(str(item.message_id) for item in mail.items if item.message.intent == "request")
    messages = [item.message for item in mail.items]
    if requests:
        step = f"Answer with post(reply_to=ID), or dismiss with inbox(ack=[ID]), each of: {requests}. "
        step += whose_words(messages)
    else:
        step = f"No reply is needed; go on. {whose_words(messages)}" if mail.items else "You have no mail. Go on."
    return explain(Read(messages=cut_to_fit(messages)), step + more)


async def history(
    query: str | None = None,
    channel: str | None = None,
    thread: int | None = None,
    id: int | None = None,
    cursor: str | None = None,
) -> ToolResults[Read]:
    """Read the newest messages of your channel, another `channel` or a `thread`; message `id` in full; or
    search for the words of `query`. `cursor` takes an earlier result's `next`."""
    if query is not None:
        found = await call(ops.messages_search(query=query, channel=channel, limit=MOST_LISTED, cursor=cursor))
    else:
        found = await call(
            ops.messages_history(channel=channel, thread=thread, id=id, limit=MOST_LISTED, cursor=cursor)
        )
    await confirm(found.receipt)
    messages = found.messages if id is not None else cut_to_fit(found.messages)
    step = f"Use these messages and go on. {whose_words(messages)}" if messages else "Nothing was found. Go on."
    return explain(Read(messages=messages, next=found.next), step)
