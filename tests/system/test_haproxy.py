"""Servers behind the real HAProxy, with the configuration that server/deploy/ offers."""

import http.client
import os
from urllib.parse import parse_qs, urlsplit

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

    def test_the_page_of_recordings_is_pinned_to_a_node_and_keeps_its_query(self):
        for query in ("", "?", "?key=a%26b", "?id=1&key=k"):
            location = self.get("/replay/" + query).headers["Location"]
            fields = parse_qs(urlsplit(location).query, strict_parsing=True)
            (node,) = fields.pop("node")
            self.assertEqual(fields, parse_qs(query[1:]))
            self.assertEqual(self.get("/replay/" + location).status, 200)
            for _ in self.nodes:
                self.assertIn(f"//{node}.test", self.get("/api/server" + location).read().decode())
