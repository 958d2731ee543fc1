"""The plain client, against a real server."""

import contextlib
import json
import socket
import threading
import unittest

from carom import CaromError, Client, Server


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.server = Server()
        self.addCleanup(self.server.close)

    def connect(self, address=None):
        client = Client(*(address or self.server.address), timeout=30)
        self.addCleanup(client.close)
        return client

    def test_plays(self):
        client = self.connect()
        self.assertEqual(client.join("a", scene="classic", name="Åse")["bat"], 0)
        client.move(100, 200, seq=3)
        bat = next(s["bats"][0] for s in client.states() if s["bats"][0].get("ack") == 3)
        self.assertEqual((bat["x"], bat["y"]), (100, 200))
        self.assertEqual(client.players["players"][0]["name"], "Åse")

    def test_chats_renames_and_chooses_a_team(self):
        client = self.connect()
        client.join("a", scene="doubles")
        client.rename("Ada")
        client.choose_team("right")
        client.chat("héj")
        while (message := client.receive())["type"] != "chat":
            pass
        self.assertEqual((message["name"], message["text"]), ("Ada", "héj"))
        while client.players["players"][1]["name"] != "Ada":
            client.receive()
        self.assertEqual(client.welcome["bat"], 1)

    def test_a_request_loses_no_state(self):
        client = self.connect()
        client.join(scene="classic", clock="lockstep")
        for _ in range(3):
            client.move(0, 0)
        self.assertEqual(client.request("ping")["type"], "pong")
        self.assertEqual([client.state()["tick"] for _ in range(4)], [0, 1, 2, 3])

    def test_goes_on_after_a_timeout_in_the_middle_of_a_message(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            with Client(*listener.getsockname(), timeout=0.05) as client:
                with listener.accept()[0] as peer:
                    peer.sendall(b'{"type":"po')
                    self.assertRaises(TimeoutError, client.receive)
                    peer.sendall(b'ng"}\n')
                    self.assertEqual(client.receive(), {"type": "pong"})

    def test_follows_a_changed_scene(self):
        client = self.connect()
        client.join(scene="sandbox")
        added = client.request("add_ball", ball={"x": 700, "y": 500, "radius": 5})["ball"]
        next(state for state in client.states() if len(state["balls"]) == 2)
        self.assertEqual(client.scene["balls"][1]["id"], added)

    def test_an_error_is_raised_and_the_connection_lasts(self):
        client = self.connect()
        with self.assertRaises(CaromError) as raised:
            client.join(scene="nothing")
        self.assertEqual(raised.exception.code, "no_such_scene")
        self.assertEqual(client.join()["scene_name"], "sandbox")

    def test_a_closed_connection_is_raised(self):
        client = self.connect()
        client.join()
        self.server.close()
        with self.assertRaises(ConnectionError):
            list(client.states())

    def test_follows_a_redirect(self):
        def redirect(listener):
            connection, _ = listener.accept()
            with connection, connection.makefile("rw") as stream:
                stream.readline()
                answer = {"type": "redirect", "host": self.server.host, "port": self.server.port}
                print(json.dumps(answer), file=stream)

        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=redirect, args=[listener]).start()
            welcome = self.connect(listener.getsockname()).join("a", scene="pong")
        self.assertEqual((welcome["room"], welcome["scene_name"]), ("a", "pong"))

    def test_a_call_ends_whatever_the_server_makes_of_it(self):
        client = self.connect()
        with self.assertRaisesRegex(CaromError, "bad_json"):
            client.join("a", name="\0")
        with contextlib.suppress(CaromError):  # Either outcome will do, but not a wait.
            client.join("a", name="\ud83d")
        self.assertEqual(client.request("join", room="b")["room"], "b")
        self.assertEqual(client.request("bat", x=1, y=2), {})

    def test_a_dropped_request_is_raised_and_no_probe_shows(self):
        def drop_all_but_pings(listener):
            with listener.accept()[0] as peer, peer.makefile("rb") as stream:
                for message in map(json.loads, stream):
                    if message["type"] == "ping":
                        pong = json.dumps({**message, "type": "pong"}).encode()
                        peer.sendall(b'%s\n%s\n{"type":"data"}\n' % (pong, pong))

        with socket.create_server(("127.0.0.1", 0)) as listener:
            threading.Thread(target=drop_all_but_pings, args=[listener]).start()
            client = self.connect(listener.getsockname())
            self.assertRaisesRegex(CaromError, "unanswered.*join", client.join)
            self.assertRaisesRegex(CaromError, "unanswered.*pause", client.request, "pause")
            self.assertEqual([client.receive(), client.receive()], [{"type": "data"}] * 2)
