"""The plain client, against a real server."""

import json
import os
import socket
import subprocess
import sys
import threading
import unittest
from unittest import mock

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


class ServerTest(unittest.TestCase):
    def test_a_missing_program_is_explained(self):
        with self.assertRaisesRegex(FileNotFoundError, "CAROM"):
            Server(program="no-such-carom")

    def test_ignores_the_settings_of_another_server(self):
        with mock.patch.dict(os.environ, CAROM_KEY="secret"), Server() as server:
            with Client(*server.address) as client:
                self.assertEqual(client.join()["bat"], 0)

    def test_stops_with_python_and_needs_only_the_standard_library(self):
        code = "import carom; server = carom.Server(); print(server.port)"
        port = int(subprocess.check_output([sys.executable, "-S", "-c", code]))
        with self.assertRaises(ConnectionRefusedError):
            Client(port=port)
