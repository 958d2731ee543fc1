"""Imported stadiums play with their players. The figures follow from HaxBall's rules for a tick."""

import json

from support import ServerTest, carom

FAR = {"blueSpawnPoints": [[900, -300]]}
ALONE = [[-27, 0], [0, 200]]  # The rest of the team is out of the way.
GOALS = [{"p0": [-1400, -60], "p1": [-1400, 60], "team": "red"},
         {"p0": [300, -60], "p1": [300, 60], "team": "blue"}]


def across(x, **segment):
    return {"vertexes": [{"x": x, "y": -300}, {"x": x, "y": 300}],
            "segments": [{"v0": 0, "v1": 1, **segment}]}


class Stadiums(ServerTest):
    def convert(self, *flags, **members):
        stadium = {"width": 1500, "height": 400, "redSpawnPoints": [[-27, 0]], **FAR, **members}
        done = carom("import", *flags, self.file("a.hbs", stadium))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.warnings = [line.partition("warning: ")[2] for line in done.stderr.splitlines()]
        return json.loads(done.stdout)

    def play(self, ticks, *inputs, **members):
        """Returns each tick's state, with the origin in the middle of the stadium."""
        scene = self.convert(**members)
        lines = "\n".join(json.dumps({"tick": 1, "bat": 0, **each}) for each in inputs)
        done = carom("run", self.file("a.json", scene), "--ticks", ticks, "--every", 1,
                     "--inputs", self.file("inputs", lines.encode()))
        self.assertEqual(done.returncode, 0, done.stderr)
        states = [json.loads(line) for line in done.stdout.splitlines()]
        for body in (body for state in states for body in state["balls"] + state["bats"]):
            body["x"] -= scene["size"][0] / 2
            body["y"] -= scene["size"][1] / 2
        return states

    def roll(self, speed, ticks=60, **members):
        """The ball's state after it has set off to the right, from (50, 0)."""
        ball = {"pos": [50, 0], "speed": [speed, 0], "damping": 1, **members.pop("ball", {})}
        return self.play(ticks, ballPhysics=ball, **members)[-1]["balls"][0]

    def test_a_player_runs_falls_and_kicks_as_far(self):
        self.assertAlmostEqual(self.play(120, {"move": [0, 1]})[-1]["bats"][0]["y"], 240.4, delta=2)
        falling = self.play(120, playerPhysics={"gravity": [0, 0.05]})
        self.assertAlmostEqual(falling[-1]["bats"][0]["vy"], 60 * 0.05 * 0.96 / 0.04, delta=1)
        self.assertAlmostEqual(self.play(900, {"buttons": ["kick"]})[-1]["balls"][0]["x"], 500,
                               delta=2)
        self.assertEqual(self.warnings, [])

    def test_an_armed_player_slows_or_sprints(self):
        for physics, speed in ({}, 105), ({"kickingAcceleration": 0.2, "kickingDamping": 0.9}, 120):
            runner = self.play(150, {"move": [0, 1], "buttons": ["kick"]}, playerPhysics=physics,
                               redSpawnPoints=[[-100, 0]])[-1]["bats"][0]
            self.assertAlmostEqual(runner["vy"], speed, delta=1)
            self.assertEqual(self.warnings, [])

    def test_a_kick_goes_by_its_flag_and_not_by_touch(self):
        disc = {"pos": [-27, 27], "cGroup": ["ball"]}
        ball, other = self.play(5, {"buttons": ["kick"]}, ballPhysics={"cMask": ["wall"]},
                                discs=[disc])[-1]["balls"]
        self.assertEqual((ball["vx"] > 250, other["vy"]), (True, 0))

    def test_a_soft_touch_stays_soft(self):
        self.assertEqual(self.convert(playerPhysics={"bCoef": 0})["bats"][0]["restitution"], 0)

    def test_each_spawn_point_has_its_seat(self):
        points = [[-100 - 40 * n, 10 * n] for n in range(6)]
        red = [bat for bat in self.convert(redSpawnPoints=points)["bats"] if bat["team"] == "red"]
        self.assertEqual([[bat["x"] - 1500, bat["y"] - 400] for bat in red], points)
        blue = self.convert(blueSpawnPoints=[])["bats"][1::2]
        self.assertEqual([bat["y"] - 400 for bat in blue], [0, 55, -55, 110])

    def test_a_barrier_holds_until_the_kick_off(self):
        barrier = across(-100, cGroup=["redKO", "blueKO"], cMask=["red", "blue"], bCoef=0)
        states = self.play(400, {"move": [-1, 0]}, {"tick": 240, "bat": 1, "buttons": ["kick"]},
                           **barrier, redSpawnPoints=ALONE, blueSpawnPoints=[[0, 27]])
        self.assertAlmostEqual(states[239]["bats"][0]["x"], -85, delta=0.5)
        self.assertLess(states[-1]["bats"][0]["x"], -200)

    def test_a_goal_resets_every_disc_only_if_the_stadium_says_so(self):
        for reset, is_back in ("full", True), ("partial", False):
            states = self.play(600, {"tick": 200, "buttons": ["kick"]}, goals=GOALS,
                               kickOffReset=reset, discs=[{"pos": [-27, 27], "cGroup": ["kick"]}])
            self.assertEqual(states[-1]["score"], {"red": 1, "blue": 0})
            self.assertEqual(abs(states[-1]["balls"][1]["y"] - 27) < 1, is_back)

    def test_negative_bounce_throws_a_ball_through_or_holds_it(self):
        self.assertGreater(self.roll(2, 40, **across(100, bCoef=-3))["vx"], 600)
        self.assertEqual(self.roll(2, **across(100, bCoef=-1))["vx"], 0)
        post = {"pos": [100, 0], "radius": 20, "invMass": 0, "bCoef": -4}
        thrown = self.roll(2, 20, discs=[post])
        self.assertTrue(thrown["x"] > 300 and thrown["vx"] > 1800, thrown)
        self.assertEqual(self.warnings, [])

    def test_a_booster_may_be_for_players_alone(self):
        booster = across(-100, bCoef=-3, cMask=["red"])
        self.assertLess(min(state["bats"][0]["vx"] for state in self.play(
            90, {"move": [-1, 0]}, **booster, redSpawnPoints=ALONE)), -900)

    def test_damping_above_one_speeds_a_disc_up(self):
        self.assertAlmostEqual(self.roll(1, ball={"damping": 1.01})["vx"], 60 * 1.01 ** 60, 3)

    def test_joints_hold_and_count_discs_from_the_ball(self):
        anchor = {"pos": [50, -100], "radius": 0, "invMass": 0, "cMask": []}
        ball = self.roll(3, discs=[anchor], joints=[{"d0": 0, "d1": 1}])
        self.assertAlmostEqual(abs(complex(ball["x"] - 50, ball["y"] + 100)), 100, 2)
        # A spring of strength k has a period of 2 pi / sqrt(k) ticks.
        spring = {"d0": 0, "d1": 1, "length": 80, "strength": 0.01}
        self.assertAlmostEqual(self.roll(0, 31, discs=[anchor], joints=[spring])["y"], -40, 0)

    def test_the_ends_of_a_segment_are_its_vertexes(self):
        def end_on(**vertex):
            return {"vertexes": [{"x": 100, "y": 0, **vertex}, {"x": 300, "y": 0}],
                    "segments": [{"v0": 0, "v1": 1, "bCoef": 0}]}

        self.assertAlmostEqual(self.roll(2, 30, **end_on(bCoef=1))["vx"], -60)
        grazed = {"vertexes": [{"x": 100, "y": 4, "cMask": []}, {"x": 100, "y": 200}],
                  "segments": [{"v0": 0, "v1": 1}]}
        self.assertEqual(self.roll(2, **grazed)["vx"], 120)
        self.assertEqual(self.warnings, ["segment ends with no solid vertex: 1 made round"])
        self.convert("--bats", **end_on(bCoef=1), kickOffReset="full", discs=[{"pos": [0, 99]}])
        self.assertEqual([line.split(":")[0] for line in self.warnings], [
            "discs that a kick-off resets", "segment ends with a bounce of their own"])

    def test_files_as_people_keep_them(self):
        text = b'{"name": "two\r\nlines", "width": 300, "height": 200}' + b" " * (1 << 20)
        path = self.file("kept.hbs.txt", text)
        self.assertEqual(carom("check", path).returncode, 0)
        server = self.serve("--scenes", path.parent)
        self.assertEqual(len(server.lines().join(scene="kept")["scene"]["bats"]), 8)
        answer = json.loads(server.request("POST", "/api/import?bats", text).body)
        self.assertEqual(len(answer["scene"]["bats"]), 2)
