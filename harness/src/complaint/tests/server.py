"""The servers that record.sh needs, on loopback. Prints their ports: plain, plain, TLS."""

import json, ssl, sys, threading
from http.server import BaseHTTPRequestHandler, HTTPServer


class Handler(BaseHTTPRequestHandler):
    def answer(self, status, body=""):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def do_GET(self):
        """A folder named by a status answers with it. The index lists one chart in each of two."""
        if self.path == "/charts/index.yaml":
            listed = lambda name, url: [{"name": name, "version": "1.0.0", "apiVersion": "v2", "urls": [url]}]
            entries = {
                "gone": listed("gone", "gone.tgz"),
                "private": listed("private", f"http://127.0.0.1:{servers[1].server_port}/401/private.tgz"),
            }
            return self.answer(200, json.dumps({"apiVersion": "v1", "entries": entries}))
        statuses = [int(part) for part in self.path.split("/") if part in ("401", "403", "503")]
        self.answer(statuses[0] if statuses else 404)

    do_HEAD = do_GET

    def do_POST(self):
        """An admission webhook that denies everything."""
        review = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        uid = review.pop("request")["uid"]
        review["response"] = {"uid": uid, "allowed": False, "status": {"message": "size is too small"}}
        self.answer(200, json.dumps(review))

    def log_message(self, *_):
        pass


servers = [HTTPServer(("127.0.0.1", 0), Handler) for _ in range(3)]
tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
tls.load_cert_chain(*sys.argv[1:])
servers[2].socket = tls.wrap_socket(servers[2].socket, server_side=True)
print(*(server.server_port for server in servers), flush=True)
for server in servers:
    threading.Thread(target=server.serve_forever).start()
