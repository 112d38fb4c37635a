"""`kept`: mail is in its inbox until its owner confirms it, and a request until its owner acknowledges it."""

from collections import deque

from tests.faults.workloads import CORRESPONDENTS


def validate(history):
    calls = history.made("inbox.list", "receipts.confirm", "inbox.ack")
    sent_to = {call.fields["text"]: call.fields["to"] for call in history.made("messages.post")}
    posts = history.events("message.posted")
    for owner in CORRESPONDENTS:
        mail = deque(event for event in posts if owner in sent_to.get(event.data["text"], ()))
        yield from _every_list_is_whole(owner, mail, [call for call in calls if call.client == owner])


def _every_list_is_whole(owner, mail, calls):
    """A confirmation or an acknowledgement that got no answer may have been applied, so it counts."""
    intents, receipts = {}, {}
    for call in calls:
        if call.operation == "inbox.ack":
            intents = {id: intent for id, intent in intents.items() if id not in call.fields["messages"]}
        elif call.operation == "receipts.confirm":
            shown = receipts[call.fields["receipt"]]
            intents = {id: intent for id, intent in intents.items() if intent == "request" or id not in shown}
        elif inbox := call.answer:
            while mail and mail[0].seq <= inbox.seq:
                message = mail.popleft().data
                intents[message["id"]] = message["intent"]
            listed = receipts[inbox.receipt] = {item.message_id for item in inbox.items}
            for id in () if inbox.next else intents.keys() - listed:
                yield f"Message {id} ({intents.pop(id)}) was gone from the inbox of {owner} at event {inbox.seq}."
