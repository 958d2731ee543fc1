"""A server of one's own, which lives as long as the process that made it."""

import os
import signal
import subprocess
import sys
import time
import unittest
from unittest import mock

from carom import Client, Server

# Each prints the server's port once it is ready, and then waits until its input is closed.
PLAIN = "print(carom.Server().port)"
WITH_A_FORKED_CHILD = """
port = carom.Server().port
if os.fork():
    print(port)
"""
AFTER_MUCH_ELSE_HAS_ENDED = """
ports = []
thread = threading.Thread(target=lambda: ports.append(carom.Server().port))
thread.start()
thread.join()
gc.collect()
if not os.fork():
    sys.exit()
os.wait()
signal.signal(signal.SIGINT, lambda *_: None)
os.killpg(0, signal.SIGINT)  # As Ctrl+C does. The owner has a process group of its own.
print(ports[0])
"""


def is_listening(port):
    try:
        Client(port=port).close()
    except ConnectionError:
        return False
    return True


class ServerTest(unittest.TestCase):
    def start_owner(self, code):
        code = f"import carom, gc, os, signal, sys, threading\n{code}\nsys.stdin.read()"
        owner = subprocess.Popen([sys.executable, "-S", "-u", "-c", code], start_new_session=True,
                                 stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.addCleanup(owner.communicate)
        return owner, int(owner.stdout.readline())

    def wait_until_stopped(self, port):
        deadline = time.monotonic() + 30
        while is_listening(port):
            self.assertLess(time.monotonic(), deadline, "the server is still listening")
            time.sleep(0.02)

    def test_a_missing_program_is_explained(self):
        with self.assertRaisesRegex(FileNotFoundError, "CAROM"):
            Server(program="no-such-carom")

    def test_ignores_the_settings_of_another_server(self):
        with mock.patch.dict(os.environ, CAROM_KEY="secret"), Server() as server:
            with Client(*server.address) as client:
                self.assertEqual(client.join()["bat"], 0)

    def test_stops_with_python_and_needs_only_the_standard_library(self):
        code = f"import carom; {PLAIN}"
        self.assertFalse(is_listening(int(subprocess.check_output([sys.executable, "-Sc", code]))))

    def test_stops_when_its_owner_is_killed_though_not_yet_reaped(self):
        for code in (PLAIN, WITH_A_FORKED_CHILD):
            for how in (signal.SIGTERM, signal.SIGKILL):
                owner, port = self.start_owner(code)
                self.assertTrue(is_listening(port))
                owner.send_signal(how)
                self.wait_until_stopped(port)

    def test_outlives_its_thread_its_object_a_forked_child_and_a_caught_interrupt(self):
        _, port = self.start_owner(AFTER_MUCH_ELSE_HAS_ENDED)
        with Client(port=port, timeout=30) as client:
            client.join()
            next(state for state in client.states() if state["tick"] > 30)

    def test_follows_an_owner_that_is_not_its_parent(self):
        owner, _ = self.start_owner("print(0)")
        with Server("--owner", str(owner.pid)) as server:
            self.assertTrue(is_listening(server.port))
            owner.kill()
            owner.wait()
            self.wait_until_stopped(server.port)
