"""What stands before a hub in a company: a front that adds TLS, and a proxy for the way out."""

import json
import select
import shutil
import socket
import socketserver
import threading
from contextlib import contextmanager, suppress

from tests.support.machine import OUTER_ENVIRONMENT, eventually, free_port, is_listening

# It refuses HTTP/1.0 as Envoy does. With a filter on the answer, HAProxy sends that in chunks.
FRONT = """
listen hub
    mode http
    timeout connect 10s
    timeout client 60s
    timeout server 60s
    bind 127.0.0.1:{secure} ssl crt hub.pem
    bind 127.0.0.1:{plain}
    http-request return status 426 if HTTP_1.0
    http-request set-header Accept-Encoding identity
    compression algo identity
    server hub {hub}
"""


class Front:
    def __init__(self, machine, hub):
        self.secure, self.plain = free_port(), free_port()
        self.certificate = machine.home / "hub.pem"
        request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=hub -addext subjectAltName=DNS:localhost"
        machine.run("openssl", *request.split(), "-out", "hub.pem", "-keyout", "hub.pem.key")
        (machine.home / "haproxy.cfg").write_text(FRONT.format(**vars(self), hub=hub.url.removeprefix("http://")))
        haproxy = shutil.which("haproxy", path=f"{OUTER_ENVIRONMENT['PATH']}:/usr/sbin")
        machine.start(haproxy, "-n", 50, "-f", "haproxy.cfg")
        eventually(lambda: is_listening(self.secure) and is_listening(self.plain))
        self._token = json.loads((machine.data / "hub.json").read_text())["agent_token"]

    def env(self, url):
        return {"IACP_URL": url, "IACP_TOKEN": self._token, "SSL_CERT_FILE": str(self.certificate)}


@contextmanager
def behind_a_proxy(front):
    """The variables for a hub that only a proxy reaches. That wants HTTP/1.1 and a password."""

    class Tunnel(socketserver.BaseRequestHandler):
        def handle(self):
            head = self.request.recv(65_536)
            if not head.startswith(f"CONNECT {authority} HTTP/1.1".encode()) or b"ZGFuYTpzZWNyZXQ=" not in head:
                return self.request.sendall(b"HTTP/1.1 407 Who are you\r\nContent-Length: 0\r\n\r\n")
            with socket.create_connection(("127.0.0.1", front.secure)) as hub, suppress(OSError):
                self.request.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
                other = {hub: self.request, self.request: hub}
                while data := (ready := select.select(list(other), [], [])[0][0]).recv(65_536):
                    other[ready].sendall(data)
            return None

    with socket.socket() as closed, socketserver.ThreadingTCPServer(("127.0.0.1", 0), Tunnel) as proxy:
        closed.bind(("127.0.0.1", 0))
        authority = f"localhost:{closed.getsockname()[1]}"
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=[0.02], daemon=True).start()
        address = f"http://dana:secret@127.0.0.1:{proxy.server_address[1]}"
        yield front.env(f"https://{authority}") | {"HTTPS_PROXY": address}
        proxy.shutdown()
