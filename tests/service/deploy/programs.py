"""Finds and starts the servers that these tests need."""

import os
import shutil
import subprocess
from pathlib import Path

from harness import Case, is_listening, wait_for

TOOLS = Path(os.environ.get("KILN_TOOLS", Path.home() / ".cache/kiln/tools"))
HAPROXY = shutil.which("haproxy", path=os.environ["PATH"] + ":/usr/sbin")


class ServerCase(Case):
    def conda(self, package, program):
        """A program that only conda-forge has, installed on first use."""
        prefix = TOOLS / package.partition("=")[0]
        path = prefix / "bin" / program
        if not path.exists():
            if not shutil.which("micromamba") and os.environ.get("CI") != "true":
                self.skipTest(f"{package} needs micromamba")
            subprocess.run(["micromamba", "create", "-yq", "-p", prefix, "--override-channels", "-c", "conda-forge", package],
                           check=True, stdout=subprocess.DEVNULL)
        return path

    def serve(self, port, *arguments, env=None):
        log = self.root / f"{Path(arguments[0]).name}.log"
        with open(log, "ab") as stream:
            process = subprocess.Popen([*map(str, arguments)], cwd=self.root, env={**self.env, **(env or {})}, stdout=stream, stderr=stream)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        wait_for(lambda: process.poll() is not None or is_listening(port), 120)
        self.assertIsNone(process.poll(), log.read_text()[-2000:])
        return process

    def certificate(self):
        self.command("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-days", "2", "-subj", "/CN=localhost",
                     "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "tls.crt.key", "-out", "tls.crt")
        return str(self.root / "tls.crt")
