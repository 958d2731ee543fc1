"""Scenes that load, but are probably not what was meant."""

import json

from support import ROOT, ServerTest, carom

BALL = {"x": 400, "y": 200, "radius": 15, "damping": 0.8}
LEFT = {"x": 100, "y": 200, "radius": 30, "team": "left", "area": [0, 0, 400, 400]}
RIGHT = {"x": 700, "y": 200, "radius": 30, "team": "right", "area": [400, 0, 800, 400]}
EAST = {"from": [775, 120], "to": [775, 280], "team": "left"}
WEST = {"from": [25, 120], "to": [25, 280], "team": "right"}
GAME = {"size": [800, 400], "teams": [{"name": "left"}, {"name": "right"}], "match": {"points": 5},
        "balls": [BALL], "bats": [LEFT, RIGHT], "goals": [EAST, WEST]}


def east_at(x):
    return [{**EAST, "from": [x, 120], "to": [x, 280]}, WEST]


def wall_with_gap(gap):
    return [{"from": [775, 0], "to": [775, 150]}, {"from": [775, 150 + gap], "to": [775, 400]}]


CASES = [
    ({}, []),
    ({"goals": [{**EAST, "team": "Left"}, WEST]},
     ["unknown_team goals[0].team", "team_cannot_score teams[0]"]),
    ({"teams": [], "goals": [{**EAST, "team": "Left"}, WEST]}, ["team_cannot_score teams[0]"]),
    ({"bats": [LEFT, {**RIGHT, "team": "left"}]}, ["one_team bats[1].team"]),
    ({"bats": [LEFT, {**RIGHT, "team": "left"}], "match": {"lives": 3}}, []),
    ({"bats": [{**LEFT, "mask": ["default", "cue"]}, RIGHT]}, ["unknown_layer bats[0].mask"]),
    ({"balls": [{**BALL, "growth": 2, "roll": [1, 0]}]},
     ["no_effect balls[0].growth", "no_effect balls[0].roll"]),
    ({"balls": [{**BALL, "growth": 2, "max_speed": 9, "roll": [1, 0], "rolls": True}]}, []),
    ({"joints": [{"from": 0, "to": [0, 0], "damper": 1}]}, ["no_effect joints[0].damper"]),
    ({"joints": [{"from": 0, "to": [0, 0], "damper": 1, "stiffness": 0}]}, []),
    ({"goals": east_at(800)}, ["goal_unreachable goals[0]"]),
    ({"goals": east_at(786)}, ["goal_unreachable goals[0]"]),
    ({"goals": east_at(785)}, []),
    ({"goals": east_at(800), "border": False}, []),
    ({"walls": wall_with_gap(29)}, ["goal_unreachable goals[0]"]),
    ({"walls": wall_with_gap(31)}, []),
    ({"pockets": [{"x": 0, "y": 0, "radius": 20}]}, ["pocket_unreachable pockets[0]"]),
    ({"pockets": [{"x": 0, "y": 0, "radius": 25}]}, []),
    ({"bricks": [{"box": [900, 10, 950, 30]}]}, ["brick_off_table bricks[0]"]),
    ({"size": [1200, 400], "goals": east_at(1175)}, ["out_of_reach balls[0]"]),
    ({"size": [1200, 400]}, ["out_of_reach balls[0]"]),
    ({"size": [1200, 400], "walls": wall_with_gap(100)}, []),
    ({"goals": [{**EAST, "team": "right"}, {**WEST, "team": "left"}]},
     ["own_goal teams[0]", "own_goal teams[1]"]),
    ({"goals": [EAST, WEST, {**WEST, "team": "left"}]}, []),
]


class Warnings(ServerTest):
    def test_check_and_its_route_give_each_warning(self):
        server = self.serve()
        for change, expected in CASES:
            with self.subTest(change):
                scene = {**GAME, **change}
                answer = json.loads(server.request("POST", "/api/check", json.dumps(scene)).body)
                self.assertTrue(answer.get("ok"), answer)
                warnings = answer.get("warnings", [])
                self.assertEqual([f"{w['code']} {w['path']}" for w in warnings], expected)
                path = self.file("scene.json", scene)
                done = carom("check", path)
                self.assertEqual((done.returncode, done.stderr.splitlines()), (
                    0, [f"{path}: warning: {w['path']}: {w['message']}" for w in warnings]))

    def test_a_name_stays_on_its_line(self):
        scene = {**GAME, "goals": [EAST, WEST, {**EAST, "team": "a\nb"}]}
        (line,) = carom("check", self.file("scene.json", scene)).stderr.splitlines()
        self.assertIn('"a?b" is not one of the teams', line)

    def test_built_in_scenes_have_none(self):
        done = carom("check", *ROOT.glob("server/scenes/*.json"))
        self.assertEqual((done.returncode, done.stderr), (0, ""))

    def test_import_gives_them_too(self):
        stadium = {"name": "shut", "width": 400, "height": 200,
                   "planes": [{"normal": [-1, 0], "dist": -300}],
                   "goals": [{"p0": [300, -50], "p1": [300, 50], "team": "blue"}]}
        done = carom("import", self.file("shut.hbs", stadium))
        self.assertIn("warning: goals[0]: No ball's centre can reach", done.stderr)
        answer = self.serve().request("POST", "/api/import", json.dumps(stadium))
        self.assertIn(b"No ball's centre can reach", answer.body)

    def test_inputs_as_an_array_are_explained(self):
        move = {"tick": 1, "bat": 0, "x": 1, "y": 1}
        for text in json.dumps([move]), "\ufeff" + json.dumps([move], indent=2):
            done = carom("run", "pong", "--ticks", 1, "--inputs", self.file("in", text.encode()))
            self.assertEqual(done.returncode, 1)
            self.assertIn("one object a line", done.stderr)
