"""The routes that the scene editor uses: /api/schema, /api/check and /api/import."""

import json
from concurrent.futures import ThreadPoolExecutor

from support import DUEL, ROOT, ServerTest, carom, gas

MEADOW = ROOT / "tests/data/stadiums/meadow.hbs"
ROUTES = ["/api/check", "/api/import"]


def post(server, path, body):
    response = server.request("POST", path, body if isinstance(body, bytes) else json.dumps(body))
    return response.status, json.loads(response.body)


class SceneRoutes(ServerTest):
    def test_the_schema_is_the_one_that_check_prints(self):
        printed = json.loads(carom("check", "--schema").stdout)
        self.assertEqual(self.serve().get_json("/api/schema"), printed)

    def test_a_file_as_people_save_it_is_sound(self):
        text = b'\xef\xbb\xbf// mine\r\n{"size": [8, 6,], /* no more */}\r\n'
        self.assertEqual(post(self.serve(), "/api/check", text), (200, {"ok": True}))

    def test_a_fault_is_given_with_its_place(self):
        server = self.serve()
        ball = {"x": 4, "y": 3, "radius": 1}
        scene = {"size": [8, 6], "balls": [ball, ball]}
        self.assertEqual(post(server, "/api/check", scene), (422, {
            "type": "error", "code": "bad_message", "place": "balls[1]",
            "message": "balls[1]: starts overlapping balls[0]"}))
        for route in ROUTES:
            status, error = post(server, route, b'{\n  "size": ?}')
            self.assertEqual((status, error["code"], error["line"], error["column"]),
                             (422, "bad_json", 2, 11))
            self.assertEqual(post(server, route, b"")[0], 422)

    def test_import_gives_what_the_command_does(self):
        status, answer = post(self.serve(), "/api/import", MEADOW.read_bytes())
        command = carom("import", MEADOW)
        self.assertEqual((status, answer["scene"]), (200, json.loads(command.stdout)))
        warnings = [line.partition(": warning: ")[2] for line in command.stderr.splitlines()]
        self.assertTrue(warnings)
        self.assertEqual(answer["warnings"], warnings)

    def test_the_limits_are_those_of_join(self):
        server = self.serve("--max-custom-bodies", 5, "--max-message", 4096)
        self.assertEqual(post(server, "/api/check", gas(4))[0], 200)
        for route, body in [("/api/check", gas(6)), ("/api/import", MEADOW.read_bytes()),
                            ("/api/check", {"size": [8, 6], "tick_rate": 100000})]:
            status, error = post(server, route, body)
            self.assertEqual((status, error["code"]), (422, "over_limit"))
        status, error = post(server, "/api/check", b" " * 5000)
        self.assertEqual((status, error["code"]), (413, "too_large"))

    def test_the_operator_can_turn_them_off(self):
        server = self.serve("--max-custom-bodies", 0)
        for route in ROUTES:
            status, error = post(server, route, DUEL)
            self.assertEqual((status, error["code"]), (403, "over_limit"))

    def test_they_need_the_access_key(self):
        server = self.serve("--key", "sesame")
        for route in ROUTES:
            status, error = post(server, route + "?key=wrong", DUEL)
            self.assertEqual((status, error["code"]), (403, "bad_key"))
        self.assertEqual(post(server, "/api/check?key=sesame", DUEL)[0], 200)

    def test_a_crowd_is_served(self):
        server = self.serve()
        body = json.dumps(gas(1900)).encode()
        with ThreadPoolExecutor(8) as pool:
            answers = list(pool.map(lambda _: post(server, "/api/check", body), range(24)))
        outcomes = {(status, answer.get("code")) for status, answer in answers}
        self.assertEqual(outcomes, {(200, None)})
        self.assertEqual(post(server, "/api/check", body)[0], 200)
