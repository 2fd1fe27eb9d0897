"""A web server on loopback that serves a dict of objects, and misbehaves when told to."""

import hashlib
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from tests.support.harness import Server

AWS_VARIABLES = (
    "ACCESS_KEY_ID SECRET_ACCESS_KEY SESSION_TOKEN REGION DEFAULT_REGION ENDPOINT_URL_S3 CA_BUNDLE"
)


def serve_remote(sources, *flags, endpoint="http://127.0.0.1:1", **aws):
    """A tensord with no proxy and none of the caller's AWS settings. S3 is always on loopback."""
    assert urlsplit(endpoint).hostname == "127.0.0.1"
    prefix = ["env", *(f"--unset=AWS_{name}" for name in AWS_VARIABLES.split()), "no_proxy=*"]
    prefix += [f"AWS_{name}={value}" for name, value in (aws | {"ENDPOINT_URL": endpoint}).items()]
    mounts = [f"--source={name}={location}" for name, location in sources.items()]
    return Server(*mounts, *flags, prefix=prefix)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *arguments):
        pass

    def answer(self, status, body=b"", headers=None):
        self.server.answered.append((self.key, status))
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
        return True

    def answer_plainly(self):
        body = self.server.objects.get(self.key)
        if body is None:
            return self.answer(404)
        etag = f'"{hashlib.sha1(body).hexdigest()}"' if self.server.has_etags else None
        if etag and self.headers["If-None-Match"] == etag:
            return self.answer(304)
        wanted = re.fullmatch(r"bytes=(\d*)-(\d+)", self.headers["Range"] or "")
        if not wanted or not self.server.has_ranges:
            return self.answer(200, body, {"ETag": etag})
        first = int(wanted[1]) if wanted[1] else max(0, len(body) - int(wanted[2]))
        part = body[first : int(wanted[2]) + 1 if wanted[1] else None]
        extent = f"bytes {first}-{first + len(part) - 1}/{len(body)}"
        return self.answer(206, part, {"ETag": etag, "Content-Range": extent})

    def do_GET(self):
        self.key = unquote(urlsplit(self.path).path)[1:]
        self.server.requests.append((self.path, self.headers))
        if not self.server.interfere(self):
            self.answer_plainly()


class ObjectServer(ThreadingHTTPServer):
    """`interfere` is given each handler, and is true if it has dealt with the request."""

    request_queue_size = 128
    has_etags = has_ranges = True

    def __init__(self, objects, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.objects, self.requests, self.answered = objects, [], []
        self.interfere = lambda handler: False
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.server_port}"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def handle_error(self, request, client_address):
        """tensord hangs up on an answer that it no longer needs."""

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def take_statuses(self, part):
        """Those that keys with this part were given, since the last call."""
        answered, self.answered = self.answered, []
        return sorted(status for key, status in answered if part in key)
