"""Carom behind the real nginx, with the configuration that server/deploy/ offers."""

import json
import os
import socket
import subprocess
import urllib.error
import urllib.request

from support import (LOOPBACK, PATIENCE, ROOT, ServerTest, WebSocketClient, free_port,
                     is_listening, wait_for)

# With SLOW_TESTS=1 both programs keep their defaults, and the test takes 80 s. Otherwise both
# time-outs are 20 times shorter.
SLOW = bool(os.environ.get("SLOW_TESTS"))

CONFIGURATION = """
daemon off;
master_process off;
pid nginx.pid;
events {{}}
http {{
    access_log off;
    client_body_temp_path body;
    proxy_temp_path proxy;
    fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi;
    scgi_temp_path scgi;
    {time_out}
    server {{
        listen 127.0.0.1:{port};
        location ~ [.]js$ {{ return 404; }}
        {location}
    }}
}}
"""


class BehindNginx(ServerTest):
    def setUp(self):
        flags = [] if SLOW else ["--peer-timeout", 3]
        self.server = self.serve("--allow-origin", "https://other.test", *flags)
        self.port, folder = free_port(), self.folder()
        location = (ROOT / "server/deploy/nginx.conf").read_text()
        (folder / "nginx.conf").write_text(CONFIGURATION.format(
            port=self.port, time_out="" if SLOW else "proxy_read_timeout 3s;",
            location=location.replace(":7070", f":{self.server.port}")))
        self.spawn("nginx", "-p", folder, "-c", "nginx.conf", "-e", "stderr",
                   stdout=subprocess.DEVNULL)
        wait_for(lambda: is_listening(self.port), "nginx")

    def get(self, path):
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(f"http://{LOOPBACK}:{self.port}{path}", timeout=PATIENCE) as response:
            return response.url, response.read()

    def test_pages_work_under_a_prefix_and_metrics_stay_private(self):
        self.assertTrue(self.get("/carom/lesson")[0].endswith("/carom/lesson/"))
        self.assertEqual(json.loads(self.get("/carom/api/rooms")[1]), {"rooms": []})
        with self.assertRaisesRegex(urllib.error.HTTPError, "404"):
            self.get("/carom/metrics")

    def test_scripts_get_past_the_site_s_own_rule_for_them(self):
        self.assertIn(b"connect", self.get("/carom/carom.js")[1])

    def test_a_client_that_names_no_host_is_served(self):
        with socket.create_connection((LOOPBACK, self.port), PATIENCE) as client:
            client.sendall(b"GET /carom/healthz HTTP/1.0\r\n\r\n")
            self.assertIn(b" 200 ", client.recv(1000))

    def test_a_paused_room_outlasts_the_proxy_s_time_out(self):
        client = WebSocketClient(self.port, path="/carom/ws",
                                 origin=f"http://{LOOPBACK}:{self.port}")
        self.addCleanup(client.close)
        client.join()
        client.send("pause")
        client.until("done")
        pings = 0
        while pings < 4:
            opcode, payload = client.read_frame()
            self.assertNotEqual(opcode, client.CLOSE)
            if opcode == client.PING:
                pings += 1
                client.send_frame(client.PONG, payload)
        client.send("resume")
        client.until("done")
        client.until("state")
