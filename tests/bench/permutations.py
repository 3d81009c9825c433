"""Compiles distinct permutations of one engine-sized shader, in each of the ways that a build can."""

import http.client
import json
import re
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import generate
from compilers import KILN, command_for
from harness import Daemon
from timing import run_once

FILES = generate.layered(5000, used=20)
WARM_UP, SAMPLE = 8, 20


class Cost(NamedTuple):
    seconds: float
    mebibytes: float


def run_batch(daemon: Daemon, variants: range) -> float:
    job = {"input": "main.hlsl", "target": "spirv", "entry_points": [{"name": "main", "stage": "fragment"}],
           "options": {"profile": "ps_6_0", "validate": False}, "permutations": {"VARIANT": list(map(str, variants))}}
    body = json.dumps({"files": {name: {"text": text} for name, text in FILES.items()}, "jobs": [job]})
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port)
    start = time.perf_counter()
    connection.request("POST", "/v1/batch", body.encode())
    reply = connection.getresponse().read()
    seconds = time.perf_counter() - start
    *lines, last = map(json.loads, reply.splitlines())
    if last.get("summary", {}).get("misses") != len(variants) or len({line["output"]["base64"] for line in lines}) != len(variants):
        raise SystemExit(f"not every permutation was compiled to a module of its own: {last}")
    return seconds


def through_service(folder: Path, count: int, workers: int) -> Cost:
    """The daemon starts with an empty cache, and other permutations warm its workers."""
    daemon = Daemon(Path(tempfile.mkdtemp(dir=folder)), "--workers", workers)
    try:
        run_batch(daemon, range(2 + count, 2 + count + WARM_UP * workers))
        seconds = run_batch(daemon, range(2, 2 + count))
        statuses = "".join(Path(f"/proc/{pid}/status").read_text() for pid in [daemon.process.pid, *daemon.workers()])
        return Cost(seconds, sum(map(int, re.findall(r"VmHWM:\s*(\d+)", statuses))) / 1024)
    finally:
        daemon.stop()


def through_build(source: Path, count: int) -> float:
    shaders = source.with_name("shaders.cfg")
    shaders.write_text(f"{source.name} -T ps -D VARIANT={{{','.join(map(str, range(2, 2 + count)))}}}\n")
    with tempfile.TemporaryDirectory(dir=source.parent) as output:
        return run_once([KILN, "build", "-p", "SPIRV", "-c", str(shaders), "-o", output, "--binaryBlob", "-X", "-Vd"])[0]


def one_at_a_time(compiler: str, program: str, source: Path, count: int) -> float:
    """Each process does the same work, so a sample stands for all."""
    command = command_for(compiler, program, source, "fragment", source.with_name("out.spv"))
    return sum(run_once([*command, f"-DVARIANT={2 + variant}"])[0] for variant in range(SAMPLE)) * count / SAMPLE
