"""Tokens, origins and start-up."""

import signal

from harness import KILND, Case, request, shader, wait_for


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


class Access(Case):
    def test_scopes_and_reloading(self):
        self.write({"tokens": "\ufeff# the farm\r\nc-token farm compile\r\nr-token viewer read\r\na-token ops admin read\r\n"})
        daemon = self.daemon("--tokens", self.root / "tokens")
        for _ in range(3):  # the last is a ready reply, which must not skip the check
            key = daemon.compile(request(shader()), headers=bearer("c-token"))["key"]
        for headers, status in ({}, 401), (bearer("c-toke"), 401), (bearer("r-token"), 403), ({"Authorization": "c-token"}, 401):
            daemon.compile(request(shader()), status, headers=headers)
        for path in "/v1/stats", "/metrics":
            self.assertEqual([daemon.call("GET", path, None, bearer(t)).status for t in ("c-token", "r-token")], [403, 200])
        self.assertEqual([daemon.call("DELETE", f"/v1/results/{key}", None, bearer(t)).status for t in ("c-token", "a-token")], [403, 204])
        self.assertEqual([daemon.call("GET", path).status for path in ("/healthz", "/readyz")], [200, 200])

        for text, event in ("new-token farm compile\n", "tokens_reloaded"), ("other-token farm\n", "tokens_kept"):
            self.write({"tokens": text})
            daemon.process.send_signal(signal.SIGHUP)
            wait_for(lambda: daemon.log(event))
            daemon.compile(request(shader()), 401, headers=bearer("c-token"))
            daemon.compile(request(shader()), headers=bearer("new-token"))
        daemon.stop()
        self.assertNotIn("-token", (daemon.directory / "log").read_text())

    def test_other_origins_are_refused(self):
        daemon = self.daemon("--allow-host", "kiln.test")
        for headers, status in [
            ({"Origin": "https://pages.test"}, 403), ({"Origin": "null"}, 403), ({"Origin": "http://127.0.0.1:1"}, 403),
            ({"Host": "pages.test", "Origin": "http://pages.test"}, 403), ({"Host": "127.0.0.1.pages.test"}, 403),
            ({"Origin": daemon.url}, 200), ({"Host": "localhost:1"}, 200), ({"Host": "kiln.test:443"}, 200),
        ]:
            with self.subTest(headers):
                daemon.compile(request(shader()), status, headers=headers)

    def test_wrong_settings_stop_start_up_and_are_named(self):
        self.write({"tokens": "secret name compile\nsecret2 name write\n", "file": ""})
        taken = self.daemon().port
        for flags, env, cause in [
            ("--listen 0.0.0.0:0", {}, "--allow-anonymous"), ("--listen nonsense", {}, "--listen"),
            (f"--listen 127.0.0.1:{taken}", {}, "in use"), ("--workers 0", {}, "--workers"), ("--workers", {}, "--workers"),
            ("--cache-size=lots", {}, "--cache-size"), ("", {"KILN_COMPILE_TIMEOUT": "-1"}, "KILN_COMPILE_TIMEOUT"),
            ("--fast", {}, "--fast"), ("--tokens tokens", {}, "tokens:2"), ("--tokens absent", {}, "absent"),
            ("--cache-dir file", {}, "--cache-dir"), ("--shared-cache bucket", {}, "s3://"),
            ("--shared-cache s3://bucket", {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{taken}"}, "AWS_ACCESS_KEY_ID"),
        ]:
            with self.subTest(flags):
                done = self.command(KILND, *flags.split(), env={"KILN_LISTEN": "127.0.0.1:0", **env}, status=None)
                self.assertIn(done.returncode, (1, 2))
                self.assertIn(cause, done.stderr)
                self.assertNotIn("secret", done.stderr)
