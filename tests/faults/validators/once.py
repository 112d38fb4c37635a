"""`once`: however often a call was sent, it took effect once at most."""

from collections import Counter


def validate(history):
    tagged = {
        "message.posted": ("text", ["messages.post"]),
        "task.created": ("title", ["tasks.create"]),
        "task.done": ("result", ["tasks.finish"]),
        "lease.queued": ("owner", ["leases.acquire"]),
        "lease.granted": ("owner", ["leases.acquire", "tasks.claim"]),
    }
    for type, (tag, operations) in tagged.items():
        asked = Counter(call.fields[tag] for call in history.made(*operations))
        done = Counter(event.data[tag] for event in history.events(type) if event.data.get("sender") != "iacp")
        for value in done - asked:
            yield f"{asked[value]} call(s) tagged {value} made {done[value]} of {type}."

    for id, times in Counter(event.data["id"] for event in history.events("task.done")).items():
        if times > 1:
            yield f"Task {id} was finished {times} times."

    asked = Counter(call.fields["id"] for call in history.made("leases.renew"))
    # Taking up a grant from the line is a renewal too.
    asked.update(event.data["id"] for event in history.events("lease.queued"))
    done = Counter(event.data["id"] for event in history.events("lease.renewed"))
    for id in done - asked:
        yield f"{asked[id]} call(s) renewed lease {id} {done[id]} time(s)."
