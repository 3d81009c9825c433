"""Cache hits beside nginx serving the same reply as a static file, with wrk, in one run. Both log each request."""

import json
import os
import re
import socket
import subprocess
import tempfile
from pathlib import Path

from harness import Daemon, free_port, long_shader, request, wait_for

ROUNDS, SECONDS = 3, 2
NGINX = """daemon off; pid nginx.pid; worker_processes {workers}; events {{}}
http {{
    access_log access.log buffer=64k; keepalive_requests 100000000; open_file_cache max=8; default_type application/json;
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
    server {{ listen 127.0.0.1:{port}; root .; }}
}}
"""


def rate(*arguments):
    report = subprocess.run(["wrk", "-t1", "-c32", f"-d{SECONDS}s", *arguments], capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report, report
    return float(re.search(r"Requests/sec:\s*(\S+)", report)[1])


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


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


def main():
    with tempfile.TemporaryDirectory() as directory:
        root = Path(directory)
        root.chmod(0o755)
        daemon = Daemon(root)
        try:
            compare(root, daemon)
        finally:
            daemon.stop()


if __name__ == "__main__":
    main()
