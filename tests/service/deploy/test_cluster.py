"""Three kilnd behind HAProxy, sharing a SeaweedFS store that checks signatures."""

import itertools
import re
import signal
import subprocess
import time

from harness import KILN, ROOT, code, essence, free_port, request, sha256, shader, wait_for
from programs import HAPROXY, ServerCase

KEYS = {"AWS_ACCESS_KEY_ID": "tester", "AWS_SECRET_ACCESS_KEY": "made-up/for+this-test"}
DIGITS = "{0,1,2,3,4,5,6,7,8,9}"


class Cluster(ServerCase):
    def setUp(self):
        super().setUp()
        port = free_port()
        ports = [f"-{part}.port{kind}={port if part + kind == 's3' else free_port()}"
                 for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]
        (self.root / "store").mkdir()
        self.store = self.serve(port, self.conda("seaweedfs=4.18", "weed"), "server", "-dir=store", "-ip=127.0.0.1", "-s3", *ports,
                                "-s3.port.iceberg=0", "-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=20",
                                f"-filer.localSocket={self.root}/filer.sock", f"-s3.localSocket={self.root}/s3.sock", env=KEYS)
        self.endpoint = f"http://127.0.0.1:{port}"
        self.s3("PUT", "kiln")
        # SeaweedFS takes several seconds over a bucket's first objects, and kilnd would not wait so long.
        scout, values = self.replica("--shared-cache", "s3://kiln/scout"), itertools.count()
        wait_for(lambda: time.sleep(0.2) or scout.compile(request(shader(next(values)))) and scout.stats()["shared_cache"]["writes"] > 5, 90)
        scout.stop()

    def s3(self, method, path, body=""):
        return self.command("curl", "-sS", "-X", method, "--aws-sigv4", "aws:amz:us-east-1:s3", "--user", ":".join(KEYS.values()),
                            "-H", f"x-amz-content-sha256: {sha256(body.encode())}", *(["--data-binary", body] if body else []),
                            f"{self.endpoint}/{path}").stdout

    def replica(self, *flags, **env):
        return self.daemon("--shared-cache", "s3://kiln/farm", "--workers", "1", "--log-level", "warning", *flags,
                           env={**KEYS, "AWS_ENDPOINT_URL": self.endpoint, **env})

    def test_results_are_shared_and_trouble_costs_only_hits(self):
        first, *others = [self.replica() for _ in range(3)]
        for count, body in enumerate([request(shader()), request(shader("missing")), request(shader(), options={"debug_info": "lines"})], 1):
            reply = first.compile(body, None)
            wait_for(lambda: first.stats()["shared_cache"]["writes"] == count)
            for other in others:
                shared = other.compile(body, None)
                self.assertEqual((shared["cache"], essence(shared), other.stats()["compiles"]), ("hit", essence(reply), 0))
        expected = first.compile(request(shader()))

        refused = self.replica(AWS_SECRET_ACCESS_KEY="wrong")
        reply = refused.compile(request(shader()))
        self.assertEqual((reply["cache"], code(reply), refused.stats()["shared_cache"]["up"]), ("miss", code(expected), False))
        self.assertIn("SignatureDoesNotMatch", wait_for(lambda: refused.log("shared_cache_error"))[0]["detail"])
        self.assertIn(b"kiln_shared_cache_up 0\n", refused.call("GET", "/metrics").body)

        for key in re.findall(r"<Key>(farm/v1/r/\w+)</Key>", self.s3("GET", "kiln")):
            self.s3("PUT", f"kiln/{key}", "damaged " * 20)
        late = self.replica()
        reply = late.compile(request(shader()))
        self.assertEqual((reply["cache"], code(reply), late.stats()["shared_cache"]["damaged"]), ("miss", code(expected), 1))
        wait_for(lambda: late.log("shared_cache_damaged") and late.stats()["shared_cache"]["writes"])

        self.assertEqual(late.call("DELETE", f"/v1/results/{reply['key']}").status, 204)
        self.assertEqual(self.replica().compile(request(shader()))["cache"], "miss")

        self.store.send_signal(signal.SIGSTOP)
        for value in range(2, 12):
            first.compile(request(shader(value)))
        self.assertLess(first.stats()["shared_cache"]["errors"], 8)  # it backs off
        self.store.send_signal(signal.SIGCONT)
        values = itertools.count(12)
        wait_for(lambda: first.compile(request(shader(next(values)))) and first.stats()["shared_cache"]["up"], 60)

    def test_builds_survive_restarts_a_death_and_a_stopped_store(self):
        self.write({"a.hlsl": shader("ROUND * 10000 + A * 1000 + B * 100 + C * 10 + D"),
                    "list.cfg": f"a.hlsl -T cs -D A={{0,1,2,3,4}} -D B={DIGITS} -D C={DIGITS} -D D={DIGITS}\n"})
        replicas = [self.replica() for _ in range(3)]
        port, certificate = free_port(), self.certificate()
        self.serve(port, HAPROXY, "-f", ROOT / "deploy/haproxy/haproxy.cfg", "-f", ROOT / "deploy/haproxy/replicas.cfg",
                   env={"KILN_BIND": f"127.0.0.1:{port}", "KILN_CERTIFICATE": certificate,
                        **{f"KILN_REPLICA_{i}": f"127.0.0.1:{replica.port}" for i, replica in enumerate(replicas, 1)}})
        remote = {**self.env, "KILN_SERVER": f"https://127.0.0.1:{port}", "KILN_CA_FILE": certificate, "KILN_FALLBACK": "never"}

        def kill_a_busy_replica():
            max(replicas, key=lambda each: each.stats()["queued"]).stop(signal.SIGKILL)

        def stop_the_store():
            self.store.kill()

        rounds = [{300: replicas[0].restart, 1200: replicas[1].restart, 2100: replicas[2].restart}, {500: kill_a_busy_replica},
                  {500: stop_the_store}]
        for number, events in enumerate(rounds):
            line = f"build -p SPIRV -B -c list.cfg -D ROUND={number} -X -Vd -j 2 -o"
            self.kiln(line, "local")
            with subprocess.Popen([KILN, *line.split(), "remote"], cwd=self.root, env=remote, stdout=subprocess.PIPE, text=True) as build:
                # A build stalls once a pipe's worth of its progress is unread, so each event falls inside it.
                for done, progress in enumerate(build.stdout):
                    if done in events:
                        events[done]()
                        self.assertIsNone(build.poll())
            self.assertEqual(build.returncode, 0)
            self.assertRegex(progress, "^5000 compiled")
            self.assertEqual(sha256(self.read("remote/a.spirv")), sha256(self.read("local/a.spirv")))
            for replica in replicas:
                if replica.process.poll() is not None:
                    replica.start()
        stats = [replica.stats() for replica in replicas]
        self.assertGreater(sum(bool(each["compiles"] and each["shared_cache"]["errors"]) for each in stats), 1, stats)
