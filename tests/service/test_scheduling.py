"""Batches, turns, overload and shutdown."""

import collections
import json
import re
import resource
import selectors
import signal
import socket
import time

from harness import BUILD, Case, code, long_shader, request, sha256, shader, wait_for


def batch(text, **permutations):
    return {"files": {"a.slang": {"text": text}}, "jobs": [{"input": "a.slang", "target": "spirv", "permutations": permutations}]}


def numbers(count):
    return [str(i) for i in range(count)]


class Batches(Case):
    def test_permutations_that_preprocess_alike_share_a_compile(self):
        daemon = self.daemon("--workers", "4")
        *lines, last = daemon.call("POST", "/v1/batch", batch(shader("N"), N=numbers(10), IDLE=[None, "0", "1"])).lines
        self.assertEqual((len(lines), last["summary"]["ok"], last["summary"]["misses"], daemon.stats()["compiles"]), (30, 30, 10, 10))
        self.assertEqual(len({json.dumps(line["defines"]) for line in lines}), 30)
        fresh = self.daemon("--cache-size", "1")
        for line in lines:
            self.assertEqual(code(line), code(fresh.compile(request(shader("N"), "a.slang", defines=line["defines"]))))

    def test_a_wrong_shader_fails_alone_and_a_wrong_job_fails_the_batch(self):
        daemon = self.daemon()
        body = batch(shader("N"), N=["1", None])
        body["jobs"].append({"tool": "slangc", "args": ["a.slang", "-target", "spirv-asm", "-DN=3"]})
        *lines, last = daemon.call("POST", "/v1/batch", body).lines
        self.assertEqual(sorted((line["job"], line["status"]) for line in lines), [(0, 200), (0, 422), (1, 200)])
        self.assertEqual((last["summary"]["failed"], last["summary"]["unfinished"]), (1, 0))
        body["jobs"].append({"input": "b.slang", "target": "spirv"})
        self.assertIn("job 2", daemon.call("POST", "/v1/batch", body).json["detail"])
        self.assertEqual(daemon.call("POST", "/v1/batch", batch("", A=numbers(400), B=numbers(400))).status, 413)
        self.assertEqual(daemon.call("POST", "/v1/batch", {"files": {}, "jobs": []}).lines[0]["summary"]["total"], 0)

    def test_an_axis_replaces_a_define(self):
        body = batch(shader(), N=["1", None])
        body["jobs"][0]["defines"] = {"N": "7", "M": "2"}
        *lines, _ = self.daemon().call("POST", "/v1/batch", body).lines
        self.assertCountEqual([line["defines"] for line in lines], [{"M": "2", "N": "1"}, {"M": "2"}])

    def test_response_files_cannot_multiply_a_batch(self):
        files = {"a.slang": {"text": shader()}, "flags": {"text": "#" * (3 << 20)}}
        body = {"files": files, "jobs": [{"tool": "slangc", "args": ["a.slang", "@flags", "-target", "spirv"]}] * 1000}
        self.assertIn("512 MiB", self.daemon().call("POST", "/v1/batch", body).json["detail"])

    def test_results_stream_a_single_compile_overtakes_and_leaving_cancels(self):
        daemon = self.daemon("--workers", "1")
        connection = daemon.send("POST", "/v1/batch", batch(long_shader(50, "(A * 1000 + B)"), A=numbers(300), B=numbers(300)))
        response = connection.getresponse()
        self.assertTrue(json.loads(response.readline())["ok"])
        daemon.compile(request(shader()))
        response.close()
        connection.close()
        wait_for(lambda: (stats := daemon.stats())["connections"] == 1 and not stats["busy_workers"] and not stats["queued"])
        self.assertLess(daemon.stats()["compiles"], 5000)


class Queue(Case):
    def hold(self, daemon, value, **keywords):
        before = daemon.stats()
        connection = daemon.send("POST", "/v1/compile", request(shader(value)), **keywords)
        self.addCleanup(connection.close)
        wait_for(lambda: (now := daemon.stats())["queued"] + now["busy_workers"] > before["queued"] + before["busy_workers"])
        return connection

    def test_the_queue_is_bounded_and_clients_take_turns(self):
        daemon = self.daemon("--workers", "1", "--queue-size", "10")
        daemon.signal_workers(signal.SIGSTOP)
        held = [self.hold(daemon, i) for i in range(11)]
        daemon.compile(request(shader("99")), 429)
        held.append(self.hold(daemon, 100, source="127.0.0.2", headers={"X-Request-Id": "modest"}))
        daemon.signal_workers(signal.SIGCONT)
        self.assertEqual({daemon.receive(connection).status for connection in held}, {200})
        daemon.stop()
        order = [line["request_id"] for line in daemon.log("request") if "cache" in line]
        self.assertLess(order.index("modest"), 6)

    def test_a_client_that_leaves_cancels_its_compile(self):
        daemon = self.daemon("--workers", "1")
        daemon.signal_workers(signal.SIGSTOP)
        for connection in [self.hold(daemon, i) for i in range(3)][::-1]:
            connection.close()
        wait_for(lambda: daemon.stats()["cancelled"] == 3)
        daemon.compile(request(shader()))
        self.assertEqual(daemon.stats()["compiles"], 1)

    def test_sigterm_finishes_the_work_in_hand(self):
        daemon = self.daemon("--workers", "1")
        daemon.signal_workers(signal.SIGSTOP)
        held = [self.hold(daemon, i) for i in range(3)]
        stream = daemon.send("POST", "/v1/batch", batch(shader("N + 10"), N=numbers(20)))
        wait_for(lambda: daemon.stats()["queued"] > 2)
        daemon.signal_workers(signal.SIGTERM)
        daemon.process.terminate()
        wait_for(lambda: daemon.call("GET", "/readyz").status == 503)
        daemon.compile(request(shader("9")), 503)
        daemon.signal_workers(signal.SIGCONT)
        self.assertEqual([daemon.receive(connection).status for connection in held], [200] * 3)
        self.assertEqual(daemon.receive(stream, path="/v1/batch").lines[-1]["summary"]["ok"], 20)
        self.assertEqual(daemon.process.wait(30), 0)

    def test_a_client_that_drips_is_cut_off(self):
        daemon = self.daemon("--request-timeout", "0.5")
        for start in b"POST /v1/compile HTTP/1.1\r\nX: ", b"POST /v1/compile HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n":
            with socket.create_connection(("127.0.0.1", daemon.port)) as client, self.assertRaises(OSError):
                client.sendall(start)
                for _ in range(400):
                    client.sendall(b"x")
                    time.sleep(0.05)

    def test_clients_that_do_not_read_hold_bounded_memory(self):
        daemon = self.daemon()
        blob = bytes(30 << 20)
        daemon.call("PUT", f"/v1/blobs/{sha256(blob)}", blob)
        connections = [daemon.send("GET", f"/v1/blobs/{sha256(blob)}") for _ in range(30)]
        responses = [connection.getresponse() for connection in connections]
        self.assertIn(sum(response.status == 200 for response in responses), range(10, 20))
        for each in responses + connections:
            each.close()
        wait_for(lambda: daemon.stats()["connections"] == 1)
        self.assertEqual(daemon.call("GET", f"/v1/blobs/{sha256(blob)}").status, 200)

    def test_overload(self):
        """2,000 connections: 200 drip bytes, and the others each send a new shader as soon as they are answered."""
        resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
        daemon = self.daemon("--workers", "1", "--request-timeout", "600")
        known = request(shader())
        daemon.compile(known)
        clients = [socket.create_connection(("127.0.0.1", daemon.port)) for _ in range(2000)]
        for client in clients:
            self.addCleanup(client.close)
        head = b"POST /v1/compile?input=a.slang&target=spirv HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n"
        # Cheap to send, and slow to compile.
        body = ("#define A output[0] = output[1] * SEED + output[output[0]];\n#define B A A A A A A A A A A\n"
                "#define C B B B B B B B B B B\n#define D C C C C C C C C C C\n#define SEED %d\n" + shader("0; D D D output[1] = 0")).encode()
        statuses, sent, selector = collections.Counter(), 0, selectors.DefaultSelector()
        self.addCleanup(selector.close)

        def send(client):
            nonlocal sent
            sent += 1
            client.sendall(head % len(body % sent) + body % sent)

        for client in clients[:200]:
            client.sendall(head % (60 << 20))
        for client in clients[200:]:
            send(client)
            selector.register(client, selectors.EVENT_READ)
        while sent < 10000 or not statuses[200]:
            for key, _ in selector.select(1):
                reply = key.fileobj.recv(1 << 20)
                while len(reply.partition(b"\r\n\r\n")[2]) < int(re.search(rb"Content-Length: (\d+)", reply)[1]):
                    reply += key.fileobj.recv(1 << 20)
                status = int(reply.split()[1])
                statuses[status] += 1
                self.assertTrue(status == 200 or (status in (429, 503) and b"Retry-After: " in reply), reply[:300])
                send(key.fileobj)
            for client in clients[:200]:
                client.sendall(b" ")
            self.assertEqual(daemon.compile(known)["cache"], "hit")
        self.assertGreaterEqual(daemon.stats()["connections"], 2000)
        self.assertGreater(statuses[429], 10 * statuses[200])
        if BUILD.name != "sanitize":
            self.assertLess(daemon.peak_memory(), 256 << 20)
