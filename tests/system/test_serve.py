"""Starting and stopping `carom serve`, its limits, and clients that misbehave."""

import contextlib
import ctypes
import json
import os
import resource
import signal
import socket
import struct
import subprocess
import sys
import time
import unittest

from support import DUEL, LOOPBACK, ServerTest, carom, gas, wait_for


def disconnects(server, reason):
    return server.metrics()[f'carom_disconnects_total{{reason="{reason}"}}']


def has_ipv6():
    with contextlib.suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


def vanish(client):
    """Makes the client's kernel ignore all that arrives, as if its cable had been pulled."""
    attach_filter, return_nothing = 26, ctypes.create_string_buffer(struct.pack("HBBI", 6, 0, 0, 0))
    program = struct.pack("HP", 1, ctypes.addressof(return_nothing))
    client.socket.setsockopt(socket.SOL_SOCKET, attach_filter, program)


class Starting(ServerTest):
    def test_it_listens_on_loopback_and_says_how_to_invite(self):
        server = self.serve()
        self.assertEqual(server.first_line, f"listening on http://127.0.0.1:{server.port}\n")
        self.assertIn("--host 0.0.0.0", server.process.stdout.readline())
        self.assertIsNone(server.get_json("/api/server")["url"])

    def test_invitations_use_the_public_url(self):
        server = self.serve("--public-url", "https://example.org/carom")
        self.assertIn("https://example.org/carom/", server.process.stdout.readline())
        self.assertEqual(server.get_json("/api/server")["url"], "https://example.org/carom/")

    @unittest.skipUnless(has_ipv6(), "this machine has no IPv6")
    def test_ipv6(self):
        for host in ("::1", "[::1]"):
            server = self.serve("--host", host)
            self.assertEqual(server.first_line, f"listening on http://[::1]:{server.port}\n")
            server.websocket(host="::1").ping()

    def test_a_port_in_use_is_named(self):
        port = self.serve().port
        done = carom("serve", "--port", port)
        self.assertEqual((done.returncode, done.stdout), (1, ""))
        self.assertIn(f"port {port}: the port is already in use", done.stderr)

    def test_a_missing_folder_is_named(self):
        missing = self.folder() / "missing"
        for flag in ("--www", "--scenes"):
            done = carom("serve", "--port", 0, flag, missing)
            self.assertEqual(done.returncode, 1)
            self.assertIn(str(missing), done.stderr)

    def test_wrong_usage_names_the_flag(self):
        cases = [("--port", "70000"), ("--max-rooms", "0"), ("--public-url", "example.org"),
                 ("--allow-origin", "https://example.org/page"), ("--key", "")]
        for flag, value in cases:
            done = carom("serve", "--port", 0, flag, value)
            self.assertEqual(done.returncode, 2, flag)
            self.assertIn(flag, done.stderr)


class Stopping(ServerTest):
    def test_a_signal_closes_every_kind_of_connection(self):
        for how in (signal.SIGINT, signal.SIGTERM):
            server = self.serve(scenes={"gas": gas(1000)})
            server.lines(receive_buffer=2048).join(scene="gas", role="spectator")
            server.lines().socket.sendall(b"GET / HT")
            web = server.websocket()
            web.join()
            server.process.send_signal(how)
            web.until_closed()
            self.assertEqual(web.close_status, 1001)
            self.assertEqual(server.process.wait(30), 0)

    def test_an_end_of_input_is_answered_and_then_holds_the_seat(self):
        server = self.serve(scenes={"duel": DUEL})
        watcher, player = server.lines(), server.lines()
        watcher.join(room="a", scene="duel")
        player.socket.sendall(b'{"type":"join","room":"a"}\n{"type":"ping","id":1}')
        player.socket.shutdown(socket.SHUT_WR)
        self.assertIn({"type": "pong", "id": 1}, player.until_closed())
        watcher.until("players", where=lambda who: any(p.get("held") for p in who["players"]))

    def test_a_leave_counts_though_a_reset_follows_it(self):
        server = self.serve(scenes={"duel": DUEL})
        watcher = server.lines()
        watcher.join(room="a", scene="duel")
        player = server.lines()
        player.join(room="a")
        watcher.until("players", where=lambda who: len(who["players"]) == 2)
        player.socket.recv(1, socket.MSG_PEEK)  # Closing with this unread sends a reset.
        server.process.send_signal(signal.SIGSTOP)
        player.send("leave")
        player.close()
        time.sleep(0.05)  # Now a tick is due too, whose write will fail.
        server.process.send_signal(signal.SIGCONT)
        self.assertEqual(len(watcher.until("players")["players"]), 1)


class Limits(ServerTest):
    def test_too_large_arrives_though_the_client_keeps_sending(self):
        server = self.serve(env={"CAROM_MAX_MESSAGE": "1000"})
        for client in (server.lines(), server.websocket()):
            client.send_text(b" " * 3_000_000)
            (error,) = client.until_closed()
            self.assertEqual(error["code"], "too_large")
            self.assertIn("1000 bytes", error["message"])

    def test_a_large_scene_object_is_admitted_and_leaves_no_buffer(self):
        server = self.serve()
        text = json.dumps({"type": "join", "clock": "lockstep", "scene": {
            **gas(1500), "bats": [{"x": 770, "y": 770, "radius": 3}]}})
        for client in (server.lines(), server.websocket()):
            client.send_text(text.encode().ljust(260_000))
            self.assertEqual(len(client.until("welcome")["scene"]["balls"]), 1500)
            client.ping()
        self.assertLess(server.metrics()["carom_buffered_bytes"], 1000)

    def test_connections(self):
        for flag in ("--max-connections", "--max-per-address"):
            server = self.serve(flag, 2)
            first, second = server.lines(), server.websocket()
            first.ping()
            for refused in (server.lines(), server.websocket()):
                with contextlib.suppress(OSError):
                    refused.send("ping")
                (error,) = refused.until_closed()
                self.assertEqual(error["code"], "server_busy")
                self.assertIn(flag, error["message"])
            second.ping()
            self.assertEqual(server.get("/readyz").status, 503)
            self.assertEqual(server.get("/healthz").status, 200)
            first.close()
            wait_for(lambda: server.get("/readyz").status == 200)
            wait_for(lambda: server.metrics()["carom_clients"] == 1)
            server.lines().ping()

    def test_few_descriptors_mean_refusals_and_not_silence(self):
        server = self.serve(preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (80, 80)))
        self.assertIn("event=few_open_files max_connections=60", server.log())
        clients = [server.lines() for _ in range(90)]
        answers = []
        for client in clients:
            client.send("ping")
        for client in clients:
            answers.append(client.read().get("code"))
            if answers[-1]:
                client.close()
        self.assertEqual(answers, [None] * 60 + ["server_busy"] * 30)

    def test_two_thousand_connections_from_one_address(self):
        limits = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= limits[1] < 4096:
            self.skipTest("the hard limit on open files is too low")
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(limits[0], 4096), limits[1]))
        server = self.serve(
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, limits[1])))
        clients = [server.lines() for _ in range(2000)]
        for client in clients:
            client.send("ping")
        self.assertEqual({client.read()["type"] for client in clients}, {"pong"})

    def test_each_limit_of_the_hub_has_a_flag(self):
        cases = [
            ("--max-custom-bodies", 2, {"scene": gas(3)}, "over_limit"),
            ("--max-bodies", 50, {"scene": gas(51)}, "over_limit"),
            ("--max-tick-rate", 100, {"scene": gas(1, tick_rate=101)}, "over_limit"),
            ("--max-nesting", 3, {"extra": [[[[]]]]}, "bad_json"),
            ("--max-rooms", 1, {"room": "b"}, "server_busy"),
        ]
        for flag, limit, fields, code in cases:
            server = self.serve(flag, limit)
            server.lines().join(room="a")
            client = server.lines()
            client.send("join", role="spectator", **fields)
            error = client.until("error")
            self.assertEqual(error["code"], code, flag)
            self.assertIn(str(limit), error["message"])

    def test_message_rate(self):
        client = self.serve("--max-message-rate", 10).lines()
        client.socket.sendall(b'{"type":"ping"}\n' * 200)
        self.assertEqual(client.until("error")["code"], "rate_limited")

    def test_new_rooms_are_refused_past_the_cpu_budget(self):
        server = self.serve("--max-cpu", 0.00001, scenes={"gas": gas(300)})
        server.lines().join(room="a", scene="gas", role="spectator")
        wait_for(lambda: server.metrics()["carom_load_ratio"] > 0.00001)
        client = server.lines()
        client.send("join", room="b")
        self.assertEqual(client.until("error")["code"], "server_busy")
        client.join(room="a", role="spectator")

    def test_unfinished_messages_share_one_budget(self):
        server = self.serve("--max-buffers", 500_000)
        bystander = server.lines()
        bystander.socket.sendall(b'{"type":')
        for _ in range(4):
            with contextlib.suppress(OSError):
                server.lines().socket.sendall(b" " * 260_000)
        wait_for(lambda: disconnects(server, "memory") >= 3)
        self.assertLessEqual(server.metrics()["carom_buffered_bytes"], 500_000)
        bystander.send_text(b'"ping"}')
        bystander.until("pong")


class SlowReaders(ServerTest):
    def test_a_stalled_reader_skips_states_and_then_gets_fresh_ones(self):
        for kind in ("lines", "websocket"):
            server = self.serve(scenes={"gas": gas(100, tick_rate=240)})
            stalled = getattr(server, kind)(receive_buffer=4096)
            stalled.join(room="a", scene="gas", role="spectator")
            wait_for(lambda: server.metrics()["carom_skipped_states_total"] > 100)
            self.assertLess(server.metrics()["carom_buffered_bytes"], 50_000)
            states = [stalled.until("state") for _ in range(20)]
            self.assertGreater(states[-1]["tick"] - states[0]["tick"], 100)
            self.assertEqual({len(state["balls"]) for state in states}, {100})

    def test_a_welcome_with_five_thousand_balls_waits_for_a_slow_reader(self):
        server = self.serve("--max-backlog", 1024, scenes={"gas": gas(5000, tick_rate=5)})
        client = server.websocket(receive_buffer=4096)
        client.send("join", scene="gas", role="spectator", exact=True)
        wait_for(lambda: server.metrics()["carom_ticks_total"] > 1)
        self.assertEqual(len(client.until("welcome")["scene"]["balls"]), 5000)
        self.assertEqual(len(client.until("state")["balls"]), 5000)

    def test_replies_that_pile_up_end_the_connection(self):
        server = self.serve("--max-backlog", 10_000, "--max-message-rate", 1_000_000)
        client = server.lines(receive_buffer=2048)
        with contextlib.suppress(OSError):
            client.socket.sendall(b'{"type":"ping"}\n' * 100_000)
        wait_for(lambda: disconnects(server, "backlog") == 1)
        self.assertIn(f'event=disconnect peer="{LOOPBACK}" reason="backlog"', server.log())

    def test_a_log_that_nobody_reads_stops_nothing(self):
        server = self.serve("--log-level", "debug", stderr=subprocess.PIPE)
        self.addCleanup(server.process.stderr.close)
        for _ in range(1000):
            self.assertEqual(server.get("/healthz").status, 200)
        os.read(server.process.stderr.fileno(), 1 << 20)
        server.get("/healthz")
        self.assertIn(b"lines_lost=", os.read(server.process.stderr.fileno(), 1 << 20))


class Polling(ServerTest):
    def test_a_busy_server_leaves_a_player_unread_until_just_before_the_tick(self):
        server = self.serve("--gather-ms", 100, scenes={"duel": DUEL})
        flood, player, spectator = server.lines(), server.lines(), server.lines()
        player.join(room="a", scene="duel")
        spectator.join(room="a", role="spectator")

        def is_overtaken():
            """A socket that the loop watches is read before two later round trips are over."""
            flood.socket.sendall(b'{"type":"ping"}\n' * 500)
            player.send("data", data=1)
            seen = []
            for pongs in (1, 2):
                spectator.send("ping")
                while seen.count("pong") < pongs:
                    seen.append(spectator.read()["type"])
            if "data" in seen:
                return False
            while (kind := spectator.read()["type"]) != "data":
                self.assertNotEqual(kind, "state", "the input missed its tick")
            return True

        player.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        wait_for(is_overtaken)

    def test_a_busy_server_hears_players_whose_ticks_stop(self):
        server = self.serve(scenes={"duel": DUEL})
        mouse, player = server.lines(), server.websocket()
        mouse.join(room="mouse", scene="duel", clock="lockstep")
        player.join(room="a", scene="duel")

        def play():
            """Keeps the server busy for some of its measuring windows."""
            for seq in range(40):
                mouse.socket.sendall(b'{"type":"ping"}\n' * 200)
                player.send("bat", x=100, y=100, seq=seq)
                player.until("state", where=lambda state: state["bats"][0].get("ack") == seq)

        play()
        player.send("pause")
        player.until("done")
        player.send("resume")
        player.until("done")
        play()
        player.send("leave")
        player.until("done")
        player.join(room="b", scene="duel")
        play()
        player.close()
        wait_for(lambda: server.metrics()["carom_clients"] == 1)


class TimeOuts(ServerTest):
    def test_only_the_dead_and_the_unfinished_are_dropped(self):
        server = self.serve("--peer-timeout", 1, "--handshake-timeout", 0.2)
        typist, half_open = server.lines(), server.lines()
        typist.socket.sendall(b'{"type":')
        half_open.socket.sendall(b"GET /ws HTTP/1.1\r\n")
        spectator = server.lines(receive_buffer=2048)
        spectator.join(role="spectator")
        server.websocket().join()  # It never reads again, and so answers no ping.

        wait_for(lambda: disconnects(server, "dead_peer") == 1)
        self.assertIn(b"408", half_open.read_text())
        time.sleep(1)  # The silent ones now outlast the time-out twice over.
        typist.send_text(b'"ping"}')
        typist.until("pong")
        spectator.ping()

    @unittest.skipUnless(sys.platform == "linux", "it needs a socket filter")
    def test_a_machine_that_vanishes_is_noticed_whatever_it_was_doing(self):
        server = self.serve("--peer-timeout", 1, scenes={"gas": gas(100)})
        idle, watching, stalled = server.lines(), server.lines(), server.lines(receive_buffer=2048)
        idle.ping()
        watching.join()
        stalled.join(scene="gas", role="spectator")
        wait_for(lambda: server.metrics()["carom_skipped_states_total"] > 0)
        for client in (idle, watching, stalled):
            vanish(client)
        wait_for(lambda: disconnects(server, "dead_peer") == 3)
        self.assertEqual(server.metrics()["carom_clients"], 0)

    def test_a_connection_that_never_speaks_is_told(self):
        (error,) = self.serve("--idle-timeout", 0.1).lines().until_closed()
        self.assertEqual(error["code"], "timed_out")
