"""Servers behind the real HAProxy, with the configuration that server/deploy/ offers."""

import http.client
import os

from support import LOOPBACK, PATIENCE, ROOT, ServerTest, free_port, is_listening, wait_for


class BehindHaproxy(ServerTest):
    def setUp(self):
        self.port = free_port()
        self.nodes = {name: self.serve("--public-url", f"http://{name}.test/") for name in "abc"}
        addresses = {f"CAROM_NODE_{name.upper()}": f"{LOOPBACK}:{node.port}"
                     for name, node in self.nodes.items()}
        self.spawn("haproxy", "-q", "-db", "-f", ROOT / "server/deploy/haproxy.cfg",
                   env={**os.environ, **addresses, "CAROM_FRONT": f"{LOOPBACK}:{self.port}"})
        wait_for(lambda: is_listening(self.port), "HAProxy")

    def get(self, path):
        connection = http.client.HTTPConnection(LOOPBACK, self.port, timeout=PATIENCE)
        self.addCleanup(connection.close)
        connection.request("GET", path)
        return connection.getresponse()

    def test_only_a_request_that_names_a_node_keeps_to_it(self):
        self.assertEqual(self.get("/replay/").status, 200)
        for node in list(self.nodes) * 3:
            self.assertIn(f"//{node}.test", self.get(f"/api/server?node={node}").read().decode())
