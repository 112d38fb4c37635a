"""A stand-in for Slack on loopback: as much of the Web API and Socket Mode as a bridge meets, and their mishaps.

It is strict where Slack is said to be: history has no replies, metadata comes only when asked for, a socket's
address works once, an event that is not acknowledged comes again, and one that finds no socket is lost.
"""

import asyncio
import json
import re
import threading
import time
import uuid
from collections import Counter, defaultdict
from functools import wraps

from aiohttp import web

BOT_TOKEN, APP_TOKEN = "xoxb-stand-in", "xapp-stand-in"
BOT, BOT_USER = "B0IACP", "U0IACP"
TEAM, OTHER = "C0TEAM", "C0OTHER"
DANA, LEE = "U0DANA", "U0LEE"

_SCOPES = {
    "chat.postMessage": "chat:write",
    "conversations.history": "channels:history",
    "conversations.replies": "channels:history",
    "conversations.info": "channels:read",
    "users.info": "users:read",
}
_PAGE = 40
_RETRY_AFTER = 1.0


class Refuse(Exception):
    pass


def _in_its_loop(method):
    @wraps(method)
    def call(self, *arguments, **options):
        return asyncio.run_coroutine_threadsafe(method(self, *arguments, **options), self._loop).result(30)

    return call


class Slack:
    """`mishap(method, arguments)` may give 429, 500, 503, an error's code, or "lost" for a call that is done
    and never answered. `sent` holds the arguments of each call that was done."""

    def __init__(self, scopes):
        self.scopes = set(scopes)
        self.members = {DANA: "dana", LEE: "lee", BOT_USER: "iacp"}
        self.channels = {id: {"id": id, "is_member": True, "is_archived": False} for id in (TEAM, OTHER)}
        self.mishap = lambda method, arguments: None
        self.sent = defaultdict(list)
        self.counts = Counter()
        self.unacknowledged = set()
        self.is_silent = False
        self._messages = defaultdict(dict)
        self._tickets = set()
        self._socket = None
        self._tasks = set()
        self._last_ts = 0
        self._loop = asyncio.new_event_loop()

    def __enter__(self):
        self._thread = threading.Thread(target=self._loop.run_forever)
        self._thread.start()
        self._start()
        return self

    def __exit__(self, *_):
        self._stop()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    @_in_its_loop
    async def _start(self):
        app = web.Application()
        app.add_routes([web.route("*", "/api/{method}", self._answer), web.get("/socket/{ticket}", self._connect)])
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"

    @_in_its_loop
    async def _stop(self):
        for task in self._tasks:
            task.cancel()
        await self._runner.cleanup()

    # What people and other bots do

    @_in_its_loop
    async def say(self, user, text, thread=None, channel=TEAM, first_attempt=0, ago=0, **fields):
        fields |= {"ts": f"{time.time() - ago:.6f}"} if ago else {}
        message = self._add(channel, thread, {"text": text, **({"user": user} if user else {}), **fields})
        self._emit(channel, message, first_attempt)
        return message["ts"]

    @_in_its_loop
    async def edit(self, ts, text, channel=TEAM):
        self._change(channel, ts, text=text, edited={"ts": self._ts()})

    @_in_its_loop
    async def preview(self, ts, url, channel=TEAM):
        self._change(channel, ts, attachments=[{"from_url": url, "title": "A page", "text": "What the page says"}])

    @_in_its_loop
    async def delete(self, ts, channel=TEAM):
        self._delete(channel, ts)

    @_in_its_loop
    async def click(self, user, post, label, channel=TEAM):
        block = post["blocks"][-1]
        (button,) = [each for each in block["elements"] if each["text"]["text"] == label]
        action = {**button, "block_id": block["block_id"], "action_ts": self._ts()}
        where = {"channel_id": channel, "message_ts": post["ts"]}
        payload = {"type": "block_actions", "user": {"id": user}, "container": where, "actions": [action]}
        self._send("interactive", payload, attempts=[0])

    @_in_its_loop
    async def send(self, kind, payload):
        self._send(kind, payload, range(4))

    @_in_its_loop
    async def disconnect(self, is_polite=True):
        if (socket := self._socket) is not None:
            self._socket = None
            self.counts["disconnects"] += 1
            if is_polite:
                await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
            else:
                self._spawn(socket.close())

    @_in_its_loop
    async def messages(self, channel=TEAM):
        return [dict(message) for message in self._messages[channel].values()]

    def posts(self, channel=TEAM):
        return [each for each in self.messages(channel) if each.get("bot_id") == BOT]

    def texts(self, channel=TEAM):
        return [each["text"] for each in self.posts(channel)]

    def pings(self):
        """Whom the bridge's posts and updates would have notified."""
        found = []
        for call in self.sent["chat.postMessage"] + self.sent["chat.update"] + self.sent["chat.postEphemeral"]:
            is_literal = call.get("link_names") in (None, False, "0") and call.get("parse") != "full"
            texts = [(call["text"], is_literal)]
            texts += [(b["text"]["text"], b["text"].get("verbatim")) for b in call.get("blocks", []) if "text" in b]
            for text, is_literal in texts:
                found += re.findall(r"<([@!][^>|]*)" if is_literal else r"((?:<!|@)\w+)", text)
        return set(found)

    @property
    def is_connected(self):
        return self._socket is not None

    # Messages

    def _ts(self):
        self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._last_ts, 10**6))

    def _add(self, channel, thread, fields):
        message = {"type": "message", "ts": self._ts(), **fields}
        if parent := self._messages[channel].get(thread):
            message["thread_ts"] = thread
            parent.update(thread_ts=thread, latest_reply=message["ts"])
        self._messages[channel][message["ts"]] = message
        return message

    def _change(self, channel, ts, **fields):
        previous = self._messages[channel][ts]
        message = self._messages[channel][ts] = {**previous, **fields}
        change = {"subtype": "message_changed", "ts": self._ts(), "message": message, "previous_message": previous}
        self._emit(channel, change)

    def _delete(self, channel, ts):
        if "latest_reply" in self._messages[channel][ts]:
            self._change(channel, ts, subtype="tombstone", text="This message was deleted.", user="USLACKBOT")
        else:
            gone = {"deleted_ts": ts, "previous_message": self._messages[channel].pop(ts)}
            self._emit(channel, {"subtype": "message_deleted", "ts": self._ts(), **gone})

    # Socket Mode

    def _emit(self, channel, event, first_attempt=0):
        if not self.is_silent:
            event = json.loads(json.dumps({"type": "message", "channel": channel, **event}))
            payload = {"type": "event_callback", "event_id": uuid.uuid4().hex, "event": event}
            self._send("events_api", payload, range(first_attempt, 4))

    def _send(self, kind, payload, attempts):
        async def deliver():
            for attempt in attempts:
                if self._socket is not None and not self._socket.closed:
                    self.counts["retries"] += attempt > 0
                    retry = {"retry_attempt": attempt, "retry_reason": "timeout" if attempt else ""}
                    await self._socket.send_json({"type": kind, "envelope_id": id, "payload": payload, **retry})
                await asyncio.sleep(_RETRY_AFTER)
                if id not in self.unacknowledged:
                    return
            self.counts["events lost"] += 1
            self.unacknowledged.discard(id)

        self.unacknowledged.add(id := uuid.uuid4().hex)
        self._spawn(deliver())

    def _spawn(self, work):
        self._tasks.add(task := self._loop.create_task(work))
        task.add_done_callback(lambda done: self._tasks.discard(done) or done.cancelled() or done.exception())

    async def _connect(self, request):
        if request.match_info["ticket"] not in self._tickets:
            raise web.HTTPForbidden
        self._tickets.remove(request.match_info["ticket"])
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self._socket = socket
        self.counts["connections"] += 1
        try:
            async for frame in socket:
                self.unacknowledged.discard(frame.json()["envelope_id"])
        finally:
            if self._socket is socket:
                self._socket = None
        return socket

    # The Web API

    async def _answer(self, request):
        method = request.match_info["method"]
        try:
            body = await request.json() if request.content_type == "application/json" else await request.post()
        except ConnectionError:
            return web.Response(status=400)
        arguments = {**request.query, **body}
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        mishap = self.mishap(method, arguments)
        self.counts[mishap] += 1
        if mishap == 429:
            return web.json_response({"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "1"})
        if mishap in (500, 503):
            return web.Response(status=mishap, text="<h1>Trouble</h1>", content_type="text/html")
        try:
            if request.headers.get("Authorization") != f"Bearer {token}":
                raise Refuse("invalid_auth")
            if mishap not in (None, "lost"):
                raise Refuse(mishap)
            if _SCOPES.get(method) not in {None, *self.scopes}:
                return web.json_response({"ok": False, "error": "missing_scope", "needed": _SCOPES[method]})
            self._check_channel(method, arguments.get("channel"))
            answer = {"ok": True, **getattr(self, "_" + method.replace(".", "_").lower())(**arguments)}
            self.sent[method].append(arguments)
        except Refuse as refusal:
            answer = {"ok": False, "error": str(refusal)}
        if mishap == "lost" and request.transport:
            request.transport.abort()
        return web.json_response(answer, headers={"x-oauth-scopes": ",".join(sorted(self.scopes))})

    def _check_channel(self, method, channel):
        if method == "chat.postMessage" and channel in (DANA, LEE):  # A member's ID stands for a direct message.
            return
        if channel and channel not in self.channels:
            raise Refuse("channel_not_found")
        if channel and method != "conversations.info" and not self.channels[channel]["is_member"]:
            raise Refuse("not_in_channel")

    def _auth_test(self, **_):
        return {"user_id": BOT_USER, "bot_id": BOT, "team_id": "T0ACME"}

    def _apps_connections_open(self, **_):
        self._tickets.add(ticket := uuid.uuid4().hex)
        return {"url": f"{self.url.replace('http', 'ws')}/socket/{ticket}"}

    def _users_info(self, user, **_):
        if user not in self.members:
            raise Refuse("user_not_found")
        return {"user": {"id": user, "name": self.members[user]}}

    def _conversations_info(self, channel):
        return {"channel": self.channels[channel]}

    def _conversations_history(self, channel, **terms):
        firsts = [each for ts, each in sorted(self._messages[channel].items()) if each.get("thread_ts", ts) == ts]
        return self._page(firsts[::-1], **terms)

    def _conversations_replies(self, channel, ts, **terms):
        if ts not in self._messages[channel]:
            raise Refuse("thread_not_found")
        return self._page([m for at, m in self._messages[channel].items() if m.get("thread_ts", at) == ts], **terms)

    def _page(self, messages, oldest="0", cursor=None, limit=100, include_all_metadata="0"):
        messages = [each for each in messages if float(each["ts"]) > float(oldest)]
        start = next((at for at, each in enumerate(messages) if each["ts"] == cursor), 0)
        end = start + min(int(limit), _PAGE)
        hidden = None if include_all_metadata in ("1", "true") else "metadata"
        page = [{key: value for key, value in each.items() if key != hidden} for each in messages[start:end]]
        return {"messages": page, "response_metadata": {"next_cursor": messages[end]["ts"] if messages[end:] else ""}}

    def _chat_postmessage(self, channel, text, thread_ts=None, blocks=(), metadata=None, username=None, **_):
        self._check_content(text, blocks)
        if self._messages[channel].get(thread_ts, {}).get("thread_ts", thread_ts) != thread_ts:
            raise Refuse("invalid_thread_ts")
        fields = {"text": text, "blocks": list(blocks), "metadata": metadata, "username": username}
        message = self._add(channel, thread_ts, {"bot_id": BOT, "subtype": "bot_message", **fields})
        self._emit(channel, message)
        return {"channel": channel, "ts": message["ts"]}

    def _chat_update(self, channel, ts, text, blocks=None, **_):
        self._check_content(text, blocks or [])
        if len(text.encode()) > 4000:  # Here Slack counts bytes, and in a new post characters.
            raise Refuse("msg_too_long")
        self._check_own(channel, ts, "cant_update_message")
        self._change(channel, ts, text=text, **({} if blocks is None else {"blocks": blocks}))
        return {}

    def _chat_delete(self, channel, ts):
        self._check_own(channel, ts, "cant_delete_message")
        self._delete(channel, ts)
        return {}

    def _chat_postephemeral(self, text, **_):
        self._check_content(text, [])
        return {}

    def _check_own(self, channel, ts, code):
        if ts not in self._messages[channel]:
            raise Refuse("message_not_found")
        if self._messages[channel][ts].get("bot_id") != BOT:
            raise Refuse(code)

    def _check_content(self, text, blocks):
        if not 0 < len(text) <= 4000:
            raise Refuse("msg_too_long" if text else "no_text")
        for block in blocks:
            labels = [each["text"]["text"] for each in block.get("elements", [])]
            if len(block.get("text", {}).get("text", "")) > 3000 or any(len(each) > 75 for each in labels):
                raise Refuse("invalid_blocks")
