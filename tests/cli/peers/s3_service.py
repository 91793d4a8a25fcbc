"""A real S3 service on 127.0.0.1, which is SeaweedFS, and a proxy before it that counts and spoils requests."""

import http.client
import json
import os
import random
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from pyarrow.fs import S3FileSystem

KEY, SECRET = "TESTKEY0123456789", "test-secret-0123456789"


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for _ in range(count)
        ]


@contextmanager
def service():
    """Sets the variables for it, and gives a client. It has the bucket `lab`."""
    user = {
        "name": "test",
        "credentials": [{"accessKey": KEY, "secretKey": SECRET}],
        "actions": ["Admin"],
    }
    Path("weed").mkdir()
    Path("weed/users.json").write_text(json.dumps({"identities": [user]}))
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    line = (
        "weed server -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 "
        "-s3 -s3.config=users.json -s3.port.iceberg=0 -master.telemetry=false"
    )
    line += " -volume.max=30 -master.volumeSizeLimitMB=256 -s3.localSocket=s3.sock -filer.localSocket=filer.sock"
    for name in [it for it in os.environ if it.startswith("AWS_") or it.lower().endswith("_proxy")]:
        del os.environ[name]
    flags = [f"-{name}={port}" for name, port in ports.items()]
    with (
        open("weed/log", "w") as log,
        subprocess.Popen([*line.split(), *flags], cwd="weed", stdout=log, stderr=log) as weed,
    ):
        try:
            endpoint = f"http://127.0.0.1:{ports['s3.port']}"
            os.environ.update(
                AWS_ACCESS_KEY_ID=KEY,
                AWS_SECRET_ACCESS_KEY=SECRET,
                AWS_ENDPOINT_URL=endpoint,
                AWS_REGION="us-east-1",
            )
            os.environ.update(
                AWS_EC2_METADATA_DISABLED="true", VAISQL_CACHE=os.path.abspath("cache")
            )
            client = S3FileSystem(
                access_key=KEY,
                secret_key=SECRET,
                endpoint_override=endpoint,
                allow_bucket_creation=True,
            )
            for _ in range(120):
                with suppress(OSError):
                    client.create_dir("lab")
                    with client.open_output_stream("lab/ready") as out:
                        out.write(b"x" * 5000)
                    break
                time.sleep(0.5)
            yield client
        finally:
            weed.kill()


class Proxy(ThreadingHTTPServer):
    """`trouble` is the share of requests that are dropped, delayed or failed, before or after the service has acted."""

    request_queue_size = 128

    def __init__(self, trouble=0.0, ignores_conditions=False):
        super().__init__(("127.0.0.1", 0), Relay)
        self.trouble, self.ignores_conditions = trouble, ignores_conditions
        self.service, self.dice = (
            os.environ["AWS_ENDPOINT_URL"].removeprefix("http://"),
            random.Random(23),
        )
        self.requests, self.spoilt, self.sent_bytes = [], 0, 0
        self.variables = {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.server_port}"}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def handle_error(self, *_):
        """A writer that was killed hangs up."""


class Relay(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        proxy, length = self.server, int(self.headers["Content-Length"] or 0)
        body = self.rfile.read(length)
        proxy.requests.append(f"{self.command} {self.path}")
        is_spoilt = proxy.dice.random() < proxy.trouble * (3 if "manifest" in self.path else 1)
        fault = is_spoilt and proxy.dice.choice(
            ["delay", "drop", "fail", "drop later", "fail later"]
        )
        proxy.spoilt += is_spoilt
        time.sleep(0.4 if fault == "delay" else 0)
        status, headers, content = 503, [("Content-Length", "0")], b""
        if fault not in ("drop", "fail") and len(body) == length:
            onward = http.client.HTTPConnection(proxy.service)
            onward.request(self.command, self.path, body, dict(self.headers))
            answer = onward.getresponse()
            if fault != "fail later":
                status, headers, content = answer.status, answer.getheaders(), answer.read()
            onward.close()
        if fault in ("drop", "drop later"):
            self.close_connection = True
            return
        if proxy.ignores_conditions and status == 412:
            status, headers, content = 200, [("ETag", '"0"')], b""
        proxy.sent_bytes += len(content)
        self.send_response_only(status)
        replaced = ["transfer-encoding", "connection"] + ["content-length"] * (
            self.command != "HEAD"
        )
        for name, value in [it for it in headers if it[0].lower() not in replaced]:
            self.send_header(name, value)
        if self.command != "HEAD":
            self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_PUT = do_HEAD = do_POST = do_DELETE = relay
