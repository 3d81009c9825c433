"""Cache hits beside nginx serving the same reply as a static file, with wrk, in one run. Both log each request."""

import http.client
import json
import os
import re
import subprocess
import tempfile
from pathlib import Path

from harness import Daemon, free_port, is_listening, long_shader, request, wait_for

ROUNDS, SECONDS, COUNT = 3, 2, 500
NGINX = """daemon off; pid nginx.pid; worker_processes {workers}; events {{}}
http {{
    access_log access.log combined buffer=64k; keepalive_requests 100000000; open_file_cache max=8; default_type application/json;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root .; }}
}}
"""


def rate(*arguments):
    report = subprocess.run(["wrk", "-t1", "-c32", f"-d{SECONDS}s", *arguments], capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report, report
    return float(re.search(r"Requests/sec:\s*(\S+)", report)[1])


def compare(root, daemon):
    body = json.dumps(request(long_shader(20, 3)))
    reply = [daemon.call("POST", "/v1/compile", body) for _ in range(2)][-1]
    assert reply.json["cache"] == "hit"
    port = free_port()
    (root / "reply.json").write_bytes(reply.body)
    (root / "post.lua").write_text(f'wrk.method = "POST"\nwrk.body = [==[{body}]==]\n')
    (root / "nginx.conf").write_text(NGINX.format(port=port, workers=(len(os.sched_getaffinity(0)) + 1) // 2))
    with subprocess.Popen(["/usr/sbin/nginx", "-p", root, "-e", "stderr", "-c", "nginx.conf"]) as nginx:
        try:
            wait_for(lambda: is_listening(port))
            rounds = [(rate("-s", root / "post.lua", f"{daemon.url}/v1/compile"), rate(f"http://127.0.0.1:{port}/reply.json"))
                      for _ in range(ROUNDS)]
        finally:
            nginx.terminate()
    ours, theirs = map(max, zip(*rounds))
    print(f"Cache hits ({len(body)}-byte request, {len(reply.body)}-byte reply; the best of {ROUNDS} rounds of {SECONDS} s)")
    print(f"  kilnd {ours:,.0f}/s, nginx {theirs:,.0f}/s: {ours / theirs:.2f} of nginx")


def processor_time(pids):
    return sum(int(file.read_text().split()[0]) for pid in pids for file in Path(f"/proc/{pid}/task").glob("*/schedstat")) / 1000


def costs(daemon):
    """Processor time for each answer, which is what sizing needs, and depends little on other load."""
    connection = http.client.HTTPConnection("127.0.0.1", daemon.port)
    bodies = [json.dumps(request(long_shader(100, seed))) for seed in range(COUNT)]
    jobs = {"files": {"a.slang": {"text": long_shader(100, "N")}},
            "jobs": [{"input": "a.slang", "target": "spirv", "permutations": {"N": [str(COUNT + i) for i in range(COUNT)]}}]}
    print(f"Processor time for each answer, in microseconds ({COUNT} shaders of 100 statements)")
    for name, path, sent in [("miss", "compile", bodies), ("hit, parsed", "compile", bodies), ("hit, ready", "compile", bodies),
                             ("miss in a batch", "batch", [json.dumps(jobs)]), ("hit in a batch", "batch", [json.dumps(jobs)])]:
        groups = [daemon.process.pid], daemon.workers()
        before, size = [processor_time(group) for group in groups], 0
        for body in sent:
            connection.request("POST", f"/v1/{path}", body.encode())
            response = connection.getresponse()
            size += len(response.read())
            assert response.status == 200
        own, workers = [(processor_time(group) - start) / COUNT for group, start in zip(groups, before)]
        print(f"  {name:16} kilnd {own:6.0f}   worker {workers:6.0f}   reply {size // COUNT} bytes")
    print(f"  {daemon.stats()['cache_bytes'] // daemon.stats()['compiles']} bytes on disk for each result")


def main():
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        root.chmod(0o755)
        daemon = Daemon(root)
        try:
            compare(root, daemon)
            costs(daemon)
        finally:
            daemon.stop()


if __name__ == "__main__":
    main()
