"""The routes of `carom serve`: pages, JSON, --www, origins, keys, metrics and the log."""

import gzip
import html
import json
import os
import re
import socket
import subprocess
from urllib.parse import quote
from xml.etree import ElementTree

from support import DUEL, ROOT, ServerTest, wait_for


class Pages(ServerTest):
    def test_the_web_client_is_served_with_types_and_validators(self):
        server = self.serve()
        cases = [("/?room=a", "index.html", "text/html"), ("/style.css", "style.css", "text/css"),
                 ("/carom.js", "carom.js", "text/javascript"),
                 ("/icon.svg", "icon.svg", "image/svg"),
                 ("/lesson/", "lesson/index.html", "text/html")]
        for path, name, kind in cases:
            response = server.get(path)
            self.assertEqual(response.body, (ROOT / "clients/web" / name).read_bytes())
            self.assertIn(kind, response.headers["Content-Type"])
            again = server.get(path, {"If-None-Match": f'"x", W/{response.headers["ETag"]}'})
            self.assertEqual((again.status, again.body), (304, b""))
        self.assertEqual(server.get("/lesson?a=1").headers["Location"], "lesson/?a=1")
        for path in ("/nothing", "/www/", "/scenes/pong.json", "/" + "a" * 1000):
            self.assertEqual(server.get(path).status, 404)

    def test_pages_come_in_the_coding_that_the_client_likes_best(self):
        server = self.serve()
        decoders = {None: bytes, "gzip": gzip.decompress,
                    "br": lambda data: subprocess.check_output(["brotli", "-d"], input=data)}
        cases = {"": None, "identity": None, "deflate, zstd": None, "gzip;q=0": None,
                 "gzipped, brr": None, "gzip;q=0.5, identity": None, "*;q=0": None,
                 "gzip, deflate": "gzip", "X-GZIP": "gzip", "br;q=0.8,gzip;q=0.9": "gzip",
                 "*, br ; Q=0.000": "gzip", "gzip;q=0.001": "gzip",
                 "gzip, deflate, br, zstd": "br", "*": "br", "*;q=0, br": "br"}
        tags = {}
        for accepted, coding in cases.items():
            asked = {"Accept-Encoding": accepted}
            response = server.get("/carom.js", asked)
            self.assertEqual(response.headers["Content-Encoding"], coding, accepted)
            self.assertEqual(decoders[coding](response.body),
                             (ROOT / "clients/web/carom.js").read_bytes())
            tags[coding] = response.headers["ETag"]
            head = server.request("HEAD", "/carom.js", headers=asked)
            for name in ("Content-Length", "Content-Encoding", "Content-Type", "ETag", "Vary"):
                self.assertEqual(head.headers[name], response.headers[name])
        for coding in decoders:
            for held, tag in tags.items():
                again = server.get("/carom.js", {"Accept-Encoding": coding or "identity",
                                                 "If-None-Match": tag})
                self.assertEqual(again.status, 304 if held == coding else 200)
                self.assertEqual(again.headers["Vary"], "Accept-Encoding")

    def test_scenes_and_rooms(self):
        server = self.serve(scenes={"duel": {**DUEL, "title": 'A "duel"'}})
        summary = {"name": "duel", "title": 'A "duel"', "description": "", "bats": 2, "balls": 1,
                   "match": False}
        self.assertIn(summary, server.get_json("/api/scenes")["scenes"])
        welcome = server.lines().join(room="a", scene="duel")
        self.assertEqual(server.get_json("/api/scenes/duel"), welcome["scene"])
        self.assertEqual([room["room"] for room in server.get_json("/api/rooms")["rooms"]], ["a"])
        self.assertEqual(json.loads(server.get("/api/scenes/x").body)["code"], "no_such_scene")

    def test_a_qr_code_has_its_margin_and_three_finders(self):
        server = self.serve()
        svg = ElementTree.fromstring(server.get("/api/qr?text=" + quote("http://a/?room=<é>")).body)
        side = int(svg.get("viewBox").split()[2]) - 8
        runs = [tuple(map(int, run)) for run in re.findall(r"M(\d+) (\d+)h(\d+)", svg[1].get("d"))]
        for corner in ((0, 0, 7), (side - 7, 0, 7), (0, side - 1, 7)):
            self.assertIn(corner, runs)
        for query in ("", "?text=", "?text=" + "a" * 1025):
            self.assertEqual(server.get("/api/qr" + query).status, 400)

    def test_many_pipelines_at_once_are_each_answered_in_full(self):
        server = self.serve()
        pair = (b"GET /api/qr?text=a HTTP/1.1\r\nHost: a\r\n\r\n"
                b"GET /api/scenes HTTP/1.1\r\nHost: a\r\n\r\n")
        clients = [server.lines() for _ in range(30)]
        for client in clients:
            client.socket.sendall(10 * pair)
            client.socket.shutdown(socket.SHUT_WR)
        for client in clients:
            kinds = re.findall(rb"Content-Type: (\w+)", client.stream.read())
            self.assertEqual(kinds, 10 * [b"image", b"application"])


class Www(ServerTest):
    def setUp(self):
        self.outside = self.folder()
        self.www = self.outside / "www"
        (self.www / "ada").mkdir(parents=True)
        self.server = self.serve("--www", self.www)

    def test_index_and_redirect(self):
        (self.www / "ada/index.html").write_text("<p>Ada")
        response = self.server.get("/www/ada/")
        self.assertEqual(response.body, b"<p>Ada")
        self.assertIn("text/html", response.headers["Content-Type"])
        self.assertEqual(self.server.get("/www/ada").headers["Location"], "ada/")
        self.assertEqual(self.server.get("/www").headers["Location"], "www/")

    def test_a_listing_keeps_names_as_text_and_its_links_work(self):
        names = ['<b>"a" & b.js', "javascript:x", "100% Åse #1?.txt", "empty"]
        for name in names:
            (self.www / name).write_text(name * (name != "empty"))
        page = self.server.get("/www/").body.decode()
        self.assertNotIn("<b>", page)
        links = {html.unescape(text): url for url, text in re.findall('href="(.*)">(.*)</a>', page)}
        self.assertEqual(set(links), {*names, "ada/"})
        for name in names:
            self.assertNotIn(":", links[name])
            answer = self.server.get("/www/" + links[name])
            self.assertEqual((answer.status, answer.body), (200, (self.www / name).read_bytes()))

    def test_nothing_outside_or_hidden_is_served(self):
        (self.outside / "www-private").mkdir()
        for path in (self.outside / "www-private/file", self.outside / "file", self.www / ".env"):
            path.write_text("private")
        (self.www / "ada/sketch.js").write_text("public")
        links = {"out": "../file", "up": "..", "beside": "../www-private", "env": ".env",
                 "loop": "loop", "index.html": "../file", "inside.js": "ada/sketch.js"}
        for name, target in links.items():
            (self.www / name).symlink_to(target)
        os.mkfifo(self.www / "pipe")

        paths = ["out", "up/", "up/file", "beside/file", "env", ".env", "%2eenv", "loop", "pipe",
                 "../file", "%2e%2e%2ffile", "ada/../../file", f"{self.outside}/file", "out%00.js"]
        for path in paths:
            self.assertIn(self.server.get("/www/" + path).status, (400, 404), path)
        self.assertEqual(self.server.get("/www/inside.js").body, b"public")
        listed = re.findall('href="(.*)"', self.server.get("/www/").body.decode())
        self.assertEqual(listed, ["ada/", "inside.js"])

    def test_an_edit_shows_at_once(self):
        (self.www / "sketch.js").write_text("1")
        held = {"If-None-Match": self.server.get("/www/sketch.js").headers["ETag"]}
        self.assertEqual(self.server.get("/www/sketch.js", held).status, 304)
        (self.www / "sketch.js").write_text("22")
        self.assertEqual(self.server.get("/www/sketch.js", held).body, b"22")

    def test_a_large_file_is_streamed_and_a_stalled_download_holds_little(self):
        content = os.urandom(20_000_000)
        (self.www / "film.mp4").write_bytes(content)
        stalled = self.server.lines(receive_buffer=4096)
        stalled.socket.sendall(b"GET /www/film.mp4 HTTP/1.1\r\nHost: a\r\n\r\n")
        self.assertTrue(self.server.get("/www/film.mp4").body == content)
        self.assertLess(self.server.metrics()["carom_buffered_bytes"], 200_000)
        stalled.close()
        wait_for(lambda: self.server.metrics()["carom_connections"] == 1)

    def test_a_file_that_shrinks_cuts_the_download_short(self):
        (self.www / "film.mp4").write_bytes(bytes(20_000_000))
        client = self.server.lines(receive_buffer=4096)
        client.socket.sendall(b"GET /www/film.mp4 HTTP/1.1\r\nHost: a\r\n\r\n")
        self.assertIn(b"200", client.read_text())
        (self.www / "film.mp4").write_bytes(b"")
        self.assertLess(len(client.stream.read()), 20_000_000)


class Budgets(ServerTest):
    def test_spent_budgets_reach_the_metrics(self):
        light = {"x": 1, "y": 50, "radius": 1}
        heavy = {"x": 3.5, "y": 50, "vx": -10, "radius": 1, "mass": 1e12}
        server, name = self.serve(), 'carom_spent_budgets_total{budget="impacts"}'
        self.assertEqual(server.metrics()[name], 0)
        scene = {"size": [100, 100], "balls": [light, heavy]}
        server.lines().join(room="a", role="spectator", scene=scene)
        wait_for(lambda: server.metrics()[name] > 0)


class Access(ServerTest):
    def test_any_origin_is_welcome_by_default(self):
        server = self.serve()
        server.websocket(origin="https://sketch.test").ping()
        for path in ("/carom.js", "/carom.mjs", "/api/rooms", "/api/scenes", "/api/server"):
            self.assertEqual(server.get(path).headers["Access-Control-Allow-Origin"], "*")
        self.assertIsNone(server.get("/metrics").headers["Access-Control-Allow-Origin"])

    def test_allow_origin_narrows_that(self):
        server = self.serve("--public-url", "https://own.test/carom/",
                            env={"CAROM_ALLOW_ORIGIN": "https://a.test,https://b.test"})
        direct = f"http://127.0.0.1:{server.port}"
        for origin in (None, "https://b.test", "https://own.test", direct):
            server.websocket(origin=origin).ping()
        with self.assertRaisesRegex(ConnectionError, "403"):
            server.websocket(origin="https://c.test")
        self.assertEqual(server.get("/api/rooms", {"Origin": "https://c.test"}).status, 403)
        headers = server.get("/api/rooms", {"Origin": "https://a.test"}).headers
        self.assertEqual(headers["Access-Control-Allow-Origin"], "https://a.test")

    def test_secrets_are_asked_for_and_never_shown(self):
        server = self.serve("--key", "open sesame", "--admin-token", "skeleton", "--log-level",
                            "debug", "--public-url", "https://example.org")
        self.assertTrue(server.get_json("/api/server")["key"])
        for query in ("", "?key=open"):
            self.assertEqual(json.loads(server.get("/api/rooms" + query).body)["code"], "bad_key")
        client = server.websocket()
        client.send("join")
        self.assertEqual(client.until("error")["code"], "bad_key")
        token = client.join(key="open sesame", admin="skeleton")["token"]
        self.assertEqual(len(server.get_json("/api/rooms?key=open+sesame")["rooms"]), 1)

        shown = server.get("/metrics").body.decode()
        client.close()
        self.assertEqual(server.stop(), 0)
        shown += server.log() + server.process.stdout.read()
        for secret in ("sesame", "skeleton", token):
            self.assertNotIn(secret, shown)


class Watching(ServerTest):
    def test_metrics_count_and_promtool_accepts_them(self):
        server = self.serve("--data", self.folder())
        client = server.lines()
        client.send("bat", x=1, y=1)
        client.until("error")
        client.join()
        client.until("state", where=lambda state: state["tick"] >= 5)

        metrics = server.metrics()
        self.assertEqual((metrics["carom_rooms"], metrics["carom_clients"]), (1, 1))
        self.assertEqual(metrics['carom_refusals_total{code="not_joined"}'], 1)
        self.assertGreaterEqual(metrics["carom_ticks_total"], 5)
        self.assertEqual(metrics['carom_tick_duration_seconds_bucket{le="+Inf"}'],
                         metrics["carom_ticks_total"])
        done = subprocess.run(["promtool", "check", "metrics"], input=server.get("/metrics").body,
                              capture_output=True)
        self.assertEqual((done.returncode, done.stdout + done.stderr), (0, b""))

    def test_every_flag_and_metric_is_documented(self):
        source = (ROOT / "server/commands/serve_settings.c").read_text()
        names = [f"--{name}" for name in re.findall(r'\{"([a-z-]+)", ', source)]
        names += re.findall(r"# TYPE (\w+)", self.serve().get("/metrics").body.decode())
        docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
        self.assertEqual([name for name in names if f"`{name}" not in docs], [])

    def test_a_name_cannot_forge_a_line_of_the_log(self):
        server = self.serve("--log-level", "debug")
        client = server.lines()
        client.join(room='a" level=error \\ \u202e')
        client.close()
        server.stop()
        self.assertIn(r'"a\" level=error \\ \u202e"', server.log())
        for line in server.log().splitlines():
            self.assertRegex(line, r'^time=\S+Z level=\w+( \w+=([^" ]+|"(\\.|[^"\\])*"))+$')
