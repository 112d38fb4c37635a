"""What can stand between an SDK and its hub, to lose a request or to change an answer."""

import re
import socket
import socketserver
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler


class _Proxy(socketserver.ThreadingTCPServer):
    """It serves inside a `with` block, and leaves no thread behind."""

    def __init__(self, handler):
        super().__init__(("127.0.0.1", 0), handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self._serving = threading.Thread(target=self.serve_forever, args=[0.01])
        self._connections = []

    def __enter__(self):
        self._serving.start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self._serving.join()
        for connection in self._connections:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        self.server_close()

    def process_request(self, request, client_address):
        self._connections.append(request)
        super().process_request(request, client_address)


class Withholding(_Proxy):
    """Keeps back the first request with the marker, or only its answer, and passes all else."""

    def __init__(self, workspace, marker, is_delivered):
        super().__init__(None)
        self._hub = "127.0.0.1", workspace.http.base_url.port
        self._marker, self._is_delivered = marker, is_delivered
        self._kept = None
        self.has_it = threading.Event()

    def deliver(self, request=None):
        with socket.create_connection(self._hub) as hub:
            hub.sendall((request or self._kept[1]).replace(b"keep-alive", b"close"))
            return hub.makefile("rb").read()

    def hang_up(self):
        self._kept[0].shutdown(socket.SHUT_RDWR)

    def finish_request(self, client, _):
        request = b""
        with suppress(OSError):  # A client that is interrupted hangs up.
            while not request.endswith(b"}"):
                if not (more := client.recv(65536)):
                    return
                request += more
            if self._kept or not re.search(self._marker, request):
                client.sendall(self.deliver(request))
                return
            self._kept = client, request
            if self._is_delivered:
                self.deliver()
            self.has_it.set()
            client.recv(1)


class StandIn(_Proxy):
    """Gives each request to `answer`, which returns a status and a text. It has the `path`, `headers` and `body`."""

    def __init__(self, answer):
        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                status, text = answer(self)
                self.send_response(status)
                self.send_header("Content-Type", "application/json" if self.command == "POST" else "text/event-stream")
                self.end_headers()
                self.wfile.write(text.encode())

            do_GET = do_POST

            def log_message(self, *_):
                pass

        super().__init__(Handler)
