"""Starts a real kilnd on loopback, and checks each of its replies against api/openapi.yaml."""

import base64
import contextlib
import functools
import hashlib
import http.client
import itertools
import json
import os
import random
import re
import signal
import socket
import subprocess
import tempfile
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("KILN_BUILD", ROOT / "build"))
KILN, KILND = BUILD / "kiln", BUILD / "kilnd"
CONTRACT = yaml.load((ROOT / "api/openapi.yaml").read_bytes(), yaml.CSafeLoader)
ENVIRONMENT = {name: value for name, value in os.environ.items()
               if not re.match("KILN_|AWS_|MAKE|MFLAGS", name) and not name.lower().endswith("_proxy")}


def shader(value="1", head=""):
    """A compute shader that both dialects read."""
    return (f"{head}RWStructuredBuffer<int> output;\n"
            f'[shader("compute")] [numthreads(1, 1, 1)]\nvoid main() {{ output[0] = {value}; }}\n')


def long_shader(statements, seed):
    body = "".join(f"    output[{i}] = output[{i + 1}] * {seed} + (output[{i + 2}] >> {i % 31});\n" for i in range(statements))
    return f'RWStructuredBuffer<int> output;\n[shader("compute")] [numthreads(1, 1, 1)]\nvoid main() {{\n{body}}}\n'


def request(text, name="main.slang", files=None, **fields):
    files = {path: {"text": contents} for path, contents in {name: text, **(files or {})}.items()}
    return {"input": name, "files": files, "target": "spirv", **fields}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def code(reply):
    return base64.b64decode(reply["output"]["base64"])


def essence(reply):
    """What must not depend on the cache."""
    return {name: reply.get(name) for name in ("ok", "validated", "output", "diagnostics", "dependencies", "reflection")}


def wait_for(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "a wait timed out"
        time.sleep(0.01)
    return result


PORTS = itertools.count(20000 + os.getpid() % 100 * 100)


def free_port():
    """From below the range that outgoing connections use, so that none takes it meanwhile."""
    for port in PORTS:
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            return port


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@functools.cache
def validator(schema):
    return jsonschema.Draft202012Validator({**json.loads(schema), "components": CONTRACT["components"]})


def check_contract(method, path, reply):
    path = re.sub(r"^(/v1/results/).*", r"\1{key}", re.sub(r"^(/v1/blobs/)(?!missing$).*", r"\1{sha256}", path.split("?")[0]))
    operation = CONTRACT["paths"].get(path, {}).get(method.lower())
    assert operation or reply.status in (404, 405), f"{method} {path} is not in the contract"
    response = operation["responses"][str(reply.status)] if operation else {"$ref": "Problem"}
    if "$ref" in response:
        response = CONTRACT["components"]["responses"][response["$ref"].split("/")[-1]]
    for name, header in response.get("headers", {}).items():
        assert name in reply.headers or not header.get("required"), f"{name} is missing"
    if "content" not in response:
        assert not reply.body
    elif schema := response["content"][reply.headers.get_content_type()].get("schema"):
        for value in reply.lines:
            validator(json.dumps(schema)).validate(value)


class Reply:
    def __init__(self, response):
        self.status, self.headers, self.body = response.status, response.headers, response.read()

    @functools.cached_property
    def lines(self):
        return [json.loads(line) for line in self.body.splitlines()]

    @functools.cached_property
    def json(self):
        return json.loads(self.body)


def quiet_port():
    """A free port below those that clients are given, so that none takes it while its daemon restarts."""
    while True:
        port = random.SystemRandom().randrange(12000, 20000)
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
                return port
            except OSError:
                pass


class Daemon:
    def __init__(self, directory, *flags, env=None, port=0, wrapper=()):
        self.directory, self.flags, self.env, self.port, self.wrapper = directory, flags, env or {}, port or quiet_port(), wrapper
        self.cache = directory / "cache"
        self.cache.mkdir(parents=True, exist_ok=True)
        self.start()

    def start(self):
        with open(self.directory / "log", "wb") as log:
            self.process = subprocess.Popen(
                [*self.wrapper, KILND, "--listen", f"127.0.0.1:{self.port}", "--cache-dir", self.cache, "--workers", "2",
                 *map(str, self.flags)], stderr=log, env={**ENVIRONMENT, **self.env})
        wait_for(lambda: self.process.poll() is not None or self.log("listening"))
        assert self.process.poll() is None, (self.directory / "log").read_text()
        self.url = self.log("listening")[0]["url"]
        self.port = int(self.url.rsplit(":", 1)[1])

    def stop(self, how=signal.SIGTERM):
        if self.process.poll() is None:
            self.signal_workers(signal.SIGCONT)
            self.process.send_signal(how)
            status = self.process.wait(60)
            assert status == 0 or how == signal.SIGKILL, (self.directory / "log").read_text()[-3000:]

    def restart(self, how=signal.SIGTERM):
        self.stop(how)
        self.start()

    def log(self, event):
        lines = (self.directory / "log").read_text().split("\n")[:-1]
        return [json.loads(line) for line in lines if f'"event":"{event}"' in line]

    def workers(self):
        found = subprocess.run(["ps", "-o", "pid=", "--ppid", str(self.process.pid)], capture_output=True)
        return [int(pid) for pid in found.stdout.split()]

    def signal_workers(self, how):
        """SIGSTOP holds each job at its worker, so that a test need not race a compile."""
        for pid in self.workers():
            try:
                os.kill(pid, how)
            except ProcessLookupError:
                pass

    def peak_memory(self):
        return int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{self.process.pid}/status").read_text())[1]) << 10

    def send(self, method, path, body=None, headers=None, source="127.0.0.1"):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60, source_address=(source, 0))
        try:
            connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers or {})
        except OSError:
            connection.close()
            raise
        return connection

    def call(self, method, path, *arguments, **keywords):
        return self.receive(self.send(method, path, *arguments, **keywords), method, path)

    def receive(self, connection, method="POST", path="/v1/compile"):
        try:
            reply = Reply(connection.getresponse())
        finally:
            connection.close()
        check_contract(method, path, reply)
        return reply

    def compile(self, body, status=200, **keywords):
        reply = self.call("POST", "/v1/compile", body, **keywords)
        assert reply.status == status or (status is None and reply.status in (200, 422)), (reply.status, reply.body[:800])
        return reply.json

    def stats(self):
        return self.call("GET", "/v1/stats").json


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        directory = tempfile.TemporaryDirectory(prefix="kiln-test-")
        self.addCleanup(directory.cleanup)
        self.root = Path(directory.name).resolve()
        self.env = {**ENVIRONMENT, "XDG_CACHE_HOME": str(self.root / "xdg")}

    def daemon(self, *flags, **keywords):
        daemon = Daemon(Path(tempfile.mkdtemp(dir=self.root)), *flags, **keywords)
        self.addCleanup(daemon.stop)
        return daemon

    def threads(self, count):
        pool = ThreadPoolExecutor(count)
        self.addCleanup(pool.shutdown)
        return pool

    def write(self, files, under="."):
        for name, contents in files.items():
            path = self.root / under / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(contents.encode() if isinstance(contents, str) else contents)

    def read(self, name):
        return (self.root / name).read_bytes()

    def command(self, *arguments, status=0, cwd=".", env=None, stdin=None):
        done = subprocess.run([*map(str, arguments)], cwd=self.root / cwd, env={**self.env, **(env or {})}, input=stdin,
                              capture_output=True, text=True, errors="replace", timeout=900)
        if status is not None:
            self.assertEqual(done.returncode, status, done.stdout[-2000:] + done.stderr[-2000:])
        return done

    def kiln(self, line, *arguments, **keywords):
        return self.command(KILN, *line.split(), *arguments, **keywords)
