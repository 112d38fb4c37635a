"""A model on loopback that the test plays by hand: it hands over each request, and sends what it is given."""

import json
import queue
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Model:
    """`aside` answers the requests that are no part of the conversation, such as for a title."""

    def __init__(self, aside):
        self.requests = queue.Queue()
        self._answers = queue.Queue()
        model = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                answer = aside(self.path, request)
                if answer is None:
                    model.requests.put(request)
                    answer = model._answers.get()
                self.send_response(200)
                self.send_header("Content-Type", "application/json" if answer[:1] == "{" else "text/event-stream")
                self.end_headers()
                self.wfile.write(answer.encode())

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.handle_error = lambda *_: None  # A client that is killed hangs up.
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, daemon=True).start()

    def answer(self, stream):
        self._answers.put(stream)


def sse(*events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def words(value):
    """Every string in a request, as the model would read it."""
    if isinstance(value, dict):
        value = list(value.values())
    return "\n".join(map(words, value)) if isinstance(value, list) else str(value)


def completion(text=None, tool=None):
    """An answer of OpenAI's chat API."""
    calls = [{"id": "call", "type": "function", "function": {"name": tool, "arguments": "{}"}}] if tool else None
    choice = {
        "index": 0,
        "finish_reason": "stop",
        "message": {"role": "assistant", "content": text, "tool_calls": calls},
    }
    return json.dumps({"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice]})


def response(text):
    """An answer of OpenAI's Responses API."""
    content = [{"type": "output_text", "text": text, "annotations": []}]
    message = {"id": "1", "type": "message", "role": "assistant", "status": "completed", "content": content}
    whole = {"id": "1", "object": "response", "created_at": 1, "model": "m", "status": "completed"}
    return json.dumps({**whole, "output": [message]})
