"""Crashes, limits, a full disk and a damaged cache cost hits or one request, and never give a wrong answer."""

import collections
import http.client
import os
import random
import resource
import signal
import sqlite3
import subprocess
import threading
import time
from pathlib import Path

from harness import Case, code, essence, long_shader, request, sha256, shader, wait_for


class Workers(Case):
    def test_a_crash_costs_one_request_and_is_not_cached(self):
        daemon = self.daemon("--workers", "1")
        for attempt in range(10):  # the compile may finish before the signal comes
            body = request(long_shader(10000, attempt + 3))
            connection = daemon.send("POST", "/v1/compile", body)
            wait_for(lambda: daemon.stats()["compiles"] > attempt)
            daemon.signal_workers(signal.SIGKILL)
            if (reply := daemon.receive(connection)).status != 200:
                break
        self.assertEqual((reply.status, daemon.stats()["worker_crashes"]), (500, 1))
        self.assertEqual(daemon.compile(body)["cache"], "miss")

    def test_a_worker_that_died_while_idle_costs_nothing(self):
        daemon = self.daemon("--workers", "1")
        daemon.signal_workers(signal.SIGKILL)
        daemon.compile(request(shader()))

    def test_time_limit(self):
        daemon = self.daemon("--workers", "1", "--compile-timeout", "1.5")
        daemon.signal_workers(signal.SIGSTOP)
        self.assertIn("1.5 seconds", daemon.compile(request(shader()), 422)["diagnostics"][0]["message"])
        # On a busy machine the new worker may be late too.
        self.assertEqual(wait_for(lambda: (reply := daemon.compile(request(shader()), None))["ok"] and reply)["cache"], "miss")

    def test_memory_limit(self):
        daemon = self.daemon("--workers", "1", "--worker-memory", "4M")
        for _ in range(2):
            reply = daemon.compile(request(long_shader(20000, 3)), 422)
            self.assertEqual((reply["cache"], reply["diagnostics"][0]["code"]), ("miss", "E0003"))
        daemon.compile(request(shader()))

    def test_sandbox(self):
        daemon = self.daemon(env={"AWS_SECRET_ACCESS_KEY": "made-up"})
        daemon.compile(request(shader(), options={"validate": True, "spirv_opt": True}))
        self.assertEqual(len(daemon.workers()), 2)
        for pid in daemon.workers():
            self.assertRegex(Path(f"/proc/{pid}/status").read_text(), r"NoNewPrivs:\s+1\nSeccomp:\s+2")
            self.assertEqual(sorted(os.listdir(f"/proc/{pid}/fd")), ["0", "1", "2", "3"])
            self.assertEqual(Path(f"/proc/{pid}/environ").read_bytes(), b"")


def damage(random, directory):
    for file in sorted(directory.iterdir()):
        try:
            with open(file, "r+b") as stream:
                size = stream.seek(0, os.SEEK_END)
                if random.random() < 0.2:
                    stream.truncate(random.randrange(size + 1))
                for _ in range(random.choice([1, 5, 100])):
                    stream.seek(random.randrange(size + 1))
                    stream.write(random.randbytes(random.choice([1, 16, 4096])))
        except FileNotFoundError:
            pass


class Storage(Case):
    def test_a_damaged_blob_is_a_miss(self):
        daemon = self.daemon()
        source = shader().encode()
        body = {**request(""), "files": {"main.slang": {"sha256": sha256(source)}}}
        daemon.call("PUT", f"/v1/blobs/{sha256(source)}", source)
        expected = code(daemon.compile(body))
        daemon.stop()
        database = sqlite3.connect(daemon.cache / "cache.sqlite")
        for blob in source, expected:
            self.assertEqual(database.execute("UPDATE contents SET value = ? WHERE value = ?", [blob[:-1] + b"!", blob]).rowcount, 1)
        database.commit()
        database.close()
        daemon.start()
        self.assertEqual(daemon.compile(body, 409)["missing"], [sha256(source)])
        reply = daemon.compile(request(shader()))
        self.assertEqual((reply["cache"], code(reply)), ("miss", expected))
        wait_for(lambda: len(daemon.log("cache_error")) == 2)

    def test_space_that_eviction_cannot_free_is_damage(self):
        daemon = self.daemon("--cache-size", "600K")
        daemon.stop()
        database = sqlite3.connect(daemon.cache / "cache.sqlite")
        database.execute("INSERT INTO contents VALUES (1000, x'00', zeroblob(600000))")
        database.commit()
        database.close()
        uses = []
        for _ in range(3):
            daemon.restart()
            uses.append(daemon.compile(request(shader()))["cache"])
        self.assertEqual(uses[-1], "hit", uses)

    def test_damage_to_any_field_of_the_header_heals(self):
        daemon = self.daemon()
        for offset in [16, 18, 19, 20, *range(24, 72, 4), 92]:
            daemon.stop()
            with open(daemon.cache / "cache.sqlite", "r+b") as stream:
                stream.seek(offset)
                stream.write(b"\x5a" * (1 if offset in (18, 19, 20) else 4))
            for _ in range(3):
                daemon.restart()
                use = daemon.compile(request(shader(str(offset))))["cache"]
            self.assertEqual(use, "hit", (offset, daemon.log("cache_error")))

    def test_a_full_disk(self):
        """A small file system where this system gives a mount namespace, and otherwise a limit on file sizes."""
        disk = self.root / "disk"
        disk.mkdir()
        small = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=256k tmpfs "$0" && exec "$@"', disk]
        can_mount = subprocess.run([*small, "true"], capture_output=True).returncode == 0
        daemon = self.daemon("--cache-dir", disk, wrapper=small if can_mount else ["prlimit", "--fsize=200000"])
        fresh = self.daemon("--cache-size", "1")
        for seed in [*range(20), 0]:
            body = request(long_shader(100, seed))
            self.assertEqual(essence(daemon.compile(body)), essence(fresh.compile(body)))
        self.assertIn("full" if can_mount else "disk", wait_for(lambda: daemon.log("cache_error"))[0]["detail"])

    def test_random_faults_under_load(self):
        reference = self.daemon()
        bodies = [request(long_shader(30, i) if i % 5 else shader(f"wrong{i}")) for i in range(150)]
        expected = [essence(reference.compile(body, None)) for body in bodies]
        daemon = self.daemon("--cache-size", "600K")
        seen, done = collections.Counter(), threading.Event()

        def load(seed):
            picks = random.Random(seed)
            while not done.is_set():
                index = picks.randrange(len(bodies))
                try:
                    reply = daemon.call("POST", "/v1/compile", bodies[index])
                except (OSError, http.client.HTTPException):
                    time.sleep(0.02)
                    continue
                seen[reply.json.get("cache", reply.status)] += 1
                if reply.status not in (500, 503):
                    self.assertEqual(essence(reply.json), expected[index])

        pool = self.threads(4)
        self.addCleanup(done.set)
        loads = [pool.submit(load, seed) for seed in range(4)]
        faults = random.Random(1)
        unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
        for fault in faults.sample(["worker", "daemon", "disk", "damage", "damage at rest"] * 8, 40):
            if fault == "worker":
                daemon.signal_workers(signal.SIGKILL)
            elif fault == "disk":
                resource.prlimit(daemon.process.pid, resource.RLIMIT_FSIZE, (faults.randrange(4096, 65536), unlimited[1]))
            elif fault == "damage":
                damage(faults, daemon.cache)
            else:
                daemon.stop(signal.SIGKILL)
                if fault == "damage at rest":
                    damage(faults, daemon.cache)
                daemon.start()
            goal = seen.total() + 25
            wait_for(lambda: seen.total() >= goal or any(load.done() for load in loads))
            self.assertIsNone(daemon.process.poll(), fault)
        done.set()
        for finished in loads:
            finished.result()
        self.assertGreater(min(seen["hit"], seen["miss"]), 50, seen)
        # The cache works again. Damage that is still unseen may cost a few more rounds.
        for attempt in range(5):
            daemon.restart()
            if daemon.compile(request(shader("12345")))["cache"] == "hit":
                return
        self.fail(f"the cache keeps nothing: {daemon.log('cache_error')}")
