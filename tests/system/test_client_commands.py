"""`carom script`, `bot` and `load`, against real servers and against stubs that misbehave."""

import base64
import hashlib
import http.client
import json
import os
import re
import signal
import socket
import subprocess

from support import CAROM, DUEL, LOOPBACK, PATIENCE, ROOT, ServerTest, carom

# Every serve crosses the goal line at once, so a match lasts a few ticks.
SPRINT = {
    **DUEL,
    "bats": [{**bat, "team": team} for bat, team in zip(DUEL["bats"], "ab")],
    "balls": [{"x": 400, "y": 100, "vy": -900, "radius": 5}],
    "goals": [{"from": [0, 50], "to": [800, 50], "team": "a"}],
    "match": {"points": 1, "countdown": 0.05, "bots": False},
}


class Peer:
    """The server's end of a connection, which a test plays by hand."""

    def __init__(self, listener):
        self.socket = listener.accept()[0]
        self.socket.settimeout(PATIENCE)
        self.stream = self.socket.makefile("rb")

    def read(self):
        return json.loads(self.stream.readline())

    def until(self, kind):
        while (message := self.read())["type"] != kind:
            pass
        return message

    def send(self, kind, **fields):
        self.socket.sendall(json.dumps({"type": kind, **fields}).encode() + b"\n")

    def close(self):
        self.stream.close()
        self.socket.close()


class ClientTest(ServerTest):
    def listen(self):
        self.listener = socket.create_server((LOOPBACK, 0))
        self.listener.settimeout(PATIENCE)
        self.addCleanup(self.listener.close)
        self.port = self.listener.getsockname()[1]
        return f"tcp://{LOOPBACK}:{self.port}"

    def accept(self):
        peer = Peer(self.listener)
        self.addCleanup(peer.close)
        return peer

    def unreachable(self):
        """A port of ours on which nothing listens."""
        holder = socket.socket()
        self.addCleanup(holder.close)
        holder.bind((LOOPBACK, 0))
        return f"tcp://{LOOPBACK}:{holder.getsockname()[1]}"

    def start(self, *args):
        return self.spawn(CAROM, *args, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)

    def finish(self, process, status=0):
        self.assertEqual(process.wait(PATIENCE), status)
        return process.stdout.read() + process.stderr.read()


class Script(ClientTest):
    def write(self, text):
        path = self.folder() / "a.script"
        path.write_bytes(text.encode())
        return path

    def passes(self, text, *args):
        done = carom("script", self.write(text), *args)
        self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout)
        return done.stdout

    def test_the_example_in_the_manual(self):
        example = (ROOT / "docs/scripts.md").read_text().split("```")[1]
        for transport in ("tcp", "ws"):
            output = self.passes(example, "--transport", transport)
            self.assertRegex(output, r"^TAP version 13\nok 1 - \S+a.script\n1..1\n$")

    def test_every_step_on_both_transports(self):
        text = r"""
            server --max-message 300  # A comment.
            let id 7
            test malformed text, and a # in a title
            ada raw {"type":"ping","id":"\x01"}
            ada next {type: "error", code: "bad_json"}
            ada raw {"type":"ping","id":"a\{3}#${id}"}
            ada next {id: "aaa#7"}
            ada raw x\{400}
            ada expect {code: "too_large"}
            ada closed
            test halves and ends
            ada connect tcp
            ada write {"type":
            ada silent 0.02
            ada write "ping"}\x0a
            ada finish
            ada next {type: "pong"}
            ada closed
            test two clients
            tolerance 0.5
            repeat 2 ada send {type: "ping", id: "$id+0.25"}
            ada silent 0.02 {type: "state"}
            repeat 2 ada next {id: 7}
            ada send {type: "join", room: "$room",  // Don't stop at a } here.
                      name: "}"}
            ada sync
            bo send {type: "join", room: "$room2"}
            bo expect {type: "welcome", bat: 0}
            bo finish
            bo closed
        """
        for transport, saved in [("tcp", text), ("ws", "\ufeff" + text.replace("\n", "\r\n"))]:
            output = self.passes(saved, "--transport", transport)
            self.assertIn(r"malformed text, and a \# in a title", output)
            self.assertIn("1..3", output)

    def test_failures_say_where_and_why_and_later_tests_still_run(self):
        cases = [
            ("ada expect {type: 'pong', id: 2}", "difference: 'id: expected 2, found 1'"),
            ("ada next {type: 'state'}", "another message first"),
            ("ada silent 20", "while it expected silence"),
            ("ada closed", "expected: 'the connection to close'"),
            ("ada expect {id: '$typo'}", "$typo is captured but never used"),
            ("ada send {id: '$typo'}", "$typo has no value yet"),
            ("bo expect {}", "bo is not connected"),
            ("ada send {type: 'x'}\nada sync", "an unexpected error"),
            ("ada finish\nada silent 20 {type: 'x'}", "lost its connection"),
        ]
        # After another client's round trips the pong is there, so a short time-out is safe.
        text = "ada send {type: 'ping', id: 1}\nbarrier sync\nbarrier sync\n"
        lines = []
        for steps, _ in cases:
            patience = 0.1 if steps in (cases[0][0], cases[3][0]) else PATIENCE
            text += f"test case\ntimeout {patience}\n{steps}\n"
            lines.append(text.count("\n"))
        path = self.write(text + "test last\n")
        done = carom("script", path)
        self.assertEqual(done.returncode, 1)
        *failures, last = re.split(r"^(?:not )?ok \d+", done.stdout, flags=re.M)[1:]
        self.assertEqual(len(failures), len(cases))
        for (_, cause), line, failure in zip(cases, lines, failures):
            self.assertIn(cause, failure)
            self.assertIn(f"  file: '{path}'\n  line: {line}\n", failure)
            self.assertIn(f"{path}:{line}: ", done.stderr)
        self.assertIn("""received: '{"type":"pong","id":1}'""", failures[0])
        self.assertIn(f"# {len(cases)} of {len(cases) + 1} failed", last)

    def test_a_faulty_file_is_refused_by_line(self):
        for text, cause in [
            ("\nada sned {}", ":2: after the client 'ada', expected send"),
            ("ada send {a: 1,\n b: }", ":2: expected a value"),
            ("ada send {a: [\n1]}\nada expect", ":3: expect: expected JSON"),
            ("ada expect {x: {$near: 1}}", ":1: $near: no such operator"),
            ("timeout soon", ":1: timeout: expected a number"),
            ("ada connect udp", ":1: connect: expected tcp or ws"),
            ("test a\nserver --key k", ":2: server: must come before the first test"),
            ("# Nothing.", ": the script has no steps"),
        ]:
            done = carom("script", self.write(text))
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)

    def test_a_server_that_fails_fails_the_run(self):
        done = carom("script", self.write("server --max-rooms none\nada sync"))
        self.assertEqual(done.returncode, 1)
        self.assertIn("the server exited with status 2", done.stdout)
        self.assertIn("# server: carom serve: --max-rooms: expected", done.stdout)

    def test_a_signal_stops_its_server_too(self):
        path = self.write("test up\nada sync\ntest waiting\nsleep 600")
        process = self.spawn(CAROM, "script", path, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                             text=True, start_new_session=True)
        while not process.stdout.readline().startswith("ok 1"):
            self.assertIsNone(process.poll())
        process.terminate()
        self.assertIn("Bail out!", self.finish(process, 1))
        self.assertRaises(ProcessLookupError, os.killpg, process.pid, 0)

    def test_a_named_server_gets_fresh_rooms_and_no_flags(self):
        url = f"ws://{LOOPBACK}:{self.serve().port}/ws"
        joins = self.write("a send {type: 'join', room: '$room'}\na next {player: '$any', bat: 0}")
        output = self.passes("server --key k\na sync", joins, joins, "--connect", url)
        self.assertIn("# SKIP needs a server of its own\nok 2", output)
        done = carom("script", joins, "--connect", self.unreachable())
        self.assertIn("connection refused", done.stderr)

    def test_redirects_repeat_the_join_and_later_bring_the_token(self):
        path = self.write("a send {type: 'join', name: 'A'}\na send {type: 'ping'}\n"
                          "a next {type: 'welcome'}\na next {type: 'done'}")
        process = self.start("script", path, "--connect", self.listen())
        for answer in ("redirect", "welcome"):
            peer = self.accept()
            self.assertEqual(peer.read(), {"type": "join", "name": "A"})
            self.assertEqual(peer.read(), {"type": "ping"})
            if answer == "welcome":
                peer.send("welcome", room="r", token="t")
            peer.send("redirect", host=LOOPBACK, port=self.port)
        peer = self.accept()
        self.assertEqual(peer.read(), {"type": "join", "name": "A", "room": "r", "token": "t"})
        peer.send("done")
        self.finish(process)

    def test_a_websocket_is_redirected_by_url(self):
        url = f"ws://{LOOPBACK}:{self.serve().port}/ws"
        path = self.write("a send {type: 'join'}\na expect {type: 'welcome'}")
        process = self.start("script", path, "--connect", self.listen(), "--transport", "ws")
        peer = self.accept()
        peer.stream.readline()
        key = http.client.parse_headers(peer.stream)["Sec-WebSocket-Key"]
        digest = hashlib.sha1(f"{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11".encode()).digest()
        redirect = json.dumps({"type": "redirect", "url": url}).encode()
        peer.socket.sendall(b"HTTP/1.1 101 OK\r\nSec-WebSocket-Accept: %s\r\n\r\n\x81%c%s"
                            % (base64.b64encode(digest), len(redirect), redirect))
        self.finish(process)

    def test_a_loop_of_redirects_ends(self):
        path = self.write("a send {type: 'join'}\na expect {type: 'welcome'}")
        process = self.start("script", path, "--connect", self.listen())
        for _ in range(17):
            self.accept().send("redirect", host=LOOPBACK, port=self.port)
        self.assertIn("too many in a row", self.finish(process, 1))


class Ping(ServerTest):
    def test_it_tells_a_live_server_from_a_silent_or_a_missing_one(self):
        server = self.serve("--key", "secret")
        ping = "ping", "--timeout", 0.2, "--connect", f"tcp://127.0.0.1:{server.port}"
        self.assertEqual(carom("ping", *ping[3:]).stdout, "pong\n")
        server.process.send_signal(signal.SIGSTOP)
        silent = carom(*ping)
        server.kill()
        for done, cause in (silent, "no answer"), (carom(*ping), "refused"):
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(cause, done.stderr)


class Bot(ClientTest):
    def test_two_bots_play_a_match_and_a_rematch(self):
        port = self.serve(scenes={"sprint": SPRINT}).port
        bots = [self.start("bot", "--connect", url, "--room", "r", "--scene", "sprint",
                           "--matches", 2, "--strength", strength)
                for url, strength in [(f"tcp://{LOOPBACK}:{port}", "easy"),
                                      (f"http://{LOOPBACK}:{port}", "hard")]]
        outputs = sorted(self.finish(bot) for bot in bots)
        self.assertRegex(outputs[0], r"^playing bat 0 in room r\nmatch 1 won: a 1, b 0\nmatch 2 ")
        self.assertRegex(outputs[1], r"^playing bat 1 in room r\nmatch 1 .*\nmatch 2 ")

    def test_strikes_the_ball_and_frees_its_seat_when_stopped(self):
        server = self.serve(scenes={"duel": DUEL})
        watcher = server.lines()
        watcher.join(room="r", scene="duel", role="spectator", hits=True)
        bot = self.start("bot", "--connect", f"tcp://{LOOPBACK}:{server.port}", "--room", "r",
                         "--strength", "hard", "--name", "Zoë")
        watcher.until("players", where=lambda news: "Zoë" in str(news["players"]))
        watcher.until("state", where=lambda state: state["balls"][0].get("handled"))
        bot.send_signal(signal.SIGINT)
        self.finish(bot)
        news = watcher.until("players")
        self.assertNotIn("Zoë", str(news["players"]))

    def test_comes_back_with_its_token_but_not_after_a_kick(self):
        bot = self.start("bot", "--connect", self.listen())
        peer = self.accept()
        self.assertNotIn("token", peer.until("join"))
        peer.send("welcome", room="r", token="t", bat=0, scene=DUEL)
        peer.close()
        peer = self.accept()
        self.assertEqual(peer.until("join")["token"], "t")
        peer.send("error", code="bad_token", message="no longer held")
        afresh = peer.until("join")
        self.assertEqual((afresh["room"], afresh.get("token")), ("r", None))
        peer.send("welcome", room="r", token="u", bat=1, scene=DUEL)
        peer.send("error", code="kicked", message="by the host")
        self.assertIn("kicked: by the host", self.finish(bot, 1))

    def test_a_refusal_is_named(self):
        url = f"tcp://{LOOPBACK}:{self.serve().port}"
        for args, cause in [([url, "--scene", "none"], "no_such_scene"),
                            ([self.unreachable()], "connection refused")]:
            done = carom("bot", "--connect", *args)
            self.assertEqual(done.returncode, 1)
            self.assertIn(cause, done.stderr)


class Load(ClientTest):
    def test_measures_a_real_server(self):
        url = f"ws://{LOOPBACK}:{self.serve().port}/ws"
        args = ["load", "--connect", url, "--rooms", 3, "--spectators", 1, "--warmup", 0]
        text = self.start(*args, "--seconds", 0.2, "--stream", "changes")
        report = json.loads(carom(*args, "--seconds", 1, "--json").stdout)
        self.assertEqual((report["clients"], report["errors"], report["drops"]), (9, 0, 0))
        self.assertGreater(report["states"], report["ticks"])
        self.assertTrue(0 < report["acks"] <= report["inputs"])
        self.assertTrue(0 < report["latency_p50_ms"] <= report["latency_p99_ms"])
        self.assertIn("9 in 3 rooms", self.finish(text))

    def test_counts_a_stall_in_full(self):
        process = self.start("load", "--connect", self.listen(), "--rooms", 1, "--players", 1,
                             "--warmup", 0, "--seconds", 600, "--json")
        peer = self.accept()
        peer.until("join")
        peer.send("welcome", room="r", token="t", bat=1, scene=DUEL)
        peer.until("bat")
        peer.send("state", tick=1, bats=[{}, {}])
        # Thirty inputs take at least 0.4 s to come, and all of them wait for one state.
        while peer.until("bat")["seq"] < 30:
            pass
        peer.send("state", tick=5, bats=[{"ack": 1}, {"ack": 30}])
        peer.socket.shutdown(socket.SHUT_WR)
        self.assertEqual(self.accept().until("join")["token"], "t")
        process.terminate()
        report = json.loads(self.finish(process, 1).splitlines()[0])
        counts = [report[key] for key in ("states", "skipped_states", "acks", "drops")]
        self.assertEqual(counts, [2, 3, 30, 1])
        self.assertGreater(report["latency_p99_ms"], 400)
        self.assertEqual(report["ticks"], 1)

    def test_a_refusal_ends_it_at_once(self):
        url = f"tcp://{LOOPBACK}:{self.serve('--max-rooms', 2).port}"
        for args, cause in [([url, "--rooms", 3], "server_busy"),
                            ([self.unreachable()], "connection refused")]:
            done = carom("load", "--connect", *args)
            self.assertEqual((done.returncode, done.stdout), (1, ""))
            self.assertIn(cause, done.stderr)
