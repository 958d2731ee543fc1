"""A host changes bodies, joints and zones in play, and everybody sees the same result."""

from recordings import files_in, replay
from support import ServerTest, carom, wait_for

BENCH = {
    "size": [1000, 600],
    "balls": [{"x": 300, "y": 300, "vx": 60, "radius": 10, "mass": 2, "spin": 3},
              {"x": 600, "y": 100, "radius": 10, "group": ["ghost"]}],
    "bats": [{"x": 100, "y": 500, "radius": 20}],
    "zones": [{"x": 900, "y": 500, "radius": 50, "gravity": [0, 10]}],
    "joints": [{"from": 1, "to": [600, 50], "color": "#0a0"}],
}
CHANGES = [
    ("push_ball", {"ball": 0, "impulse": [0, -40]}),
    ("set_ball", {"ball": 0, "radius": 25, "friction": 0.3, "mask": ["default"]}),
    ("set_bat", {"bat": 0, "span": [0, 80], "max_speed": 400}),
    ("place_bat", {"bat": 0, "x": 200, "y": 100}),
    ("add_ball", {"ball": {"x": 50, "y": 50, "radius": 9, "label": "9", "striped": True}}),
    ("add_joint", {"joint": {"from": 0, "to": 2, "stiffness": 4, "color": "#ff000080"}}),
    ("remove_joint", {"joint": 0}),
    ("switch_zone", {"zone": 0, "enabled": False}),
]


class Host:
    def __init__(self, server, **join):
        self.client = server.lines()
        self.welcome = self.client.join(room="a", **join)
        self.scene = self.welcome["scene"]
        self.state = self.client.until("state")

    def ask(self, kind, **fields):
        """Returns the answer, once the scene and the state that follow from it have come."""
        self.client.send(kind, **fields)
        self.client.send("ping")
        answer = None
        while (message := self.client.read())["type"] != "pong":
            if message["type"] == "scene":
                self.scene = message["scene"]
            elif message["type"] == "state":
                self.state = message
            elif message["type"] in ("done", "error"):
                answer = message
        return answer

    def step(self, ticks):
        self.ask("bat", x=150, y=200, ticks=ticks)
        return self.state


class ChangingTheWorld(ServerTest):
    def host(self, *flags):
        self.server = self.serve(*flags, scenes={"bench": BENCH})
        return Host(self.server, scene="bench", clock="lockstep")

    def change_all(self, host):
        for kind, fields in CHANGES:
            self.assertEqual(host.ask(kind, **fields)["type"], "done", kind)
            host.step(5)

    def test_a_ball_changes_its_motion_where_it_is(self):
        host = self.host()
        before = host.step(30)["balls"][0]
        host.ask("push_ball", ball=0, impulse=[0, -40])
        self.assertEqual(host.state["balls"][0], {**before, "vy": -20})
        host.ask("set_ball", ball=0, vx=-5, spin=1, mass=None)
        self.assertEqual(host.state["balls"][0], {**before, "vx": -5, "vy": -20, "spin": 1})
        self.assertEqual(host.scene, host.welcome["scene"])

    def test_a_batch_changes_several_balls_and_stops_at_a_bad_command(self):
        host = self.host()
        place = {"type": "place_ball", "ball": 0, "x": 40, "y": 50}
        answer = host.ask("batch", commands=[place, {"type": "set_ball", "ball": 1, "vx": 7}])
        self.assertEqual(answer["type"], "done")
        self.assertEqual((host.state["balls"][0]["x"], host.state["balls"][1]["vx"]), (40, 7))
        for commands, cause in [([{**place, "x": 41}, {"type": "restart"}, place], "place_ball"),
                                ([3], "type"), ({}, "a list"), ([place] * 513, "512")]:
            self.assertIn(cause, host.ask("batch", commands=commands)["message"])
        self.assertEqual(host.step(1)["balls"][0]["x"], 41)

    def test_slow_motion_is_told_to_everybody_and_is_the_hosts_alone(self):
        server = self.serve(scenes={"bench": BENCH})
        host, guest = Host(server, scene="bench"), Host(server, role="spectator")
        self.assertEqual(guest.ask("speed", speed=0.5)["code"], "not_host")
        self.assertEqual(host.ask("speed", speed=2)["code"], "bad_message")
        host.ask("speed", speed=0.25)
        wait_for(lambda: guest.client.until("players").get("speed") == 0.25, "slow motion")
        host.ask("speed", speed=1)
        wait_for(lambda: "speed" not in guest.client.until("players"), "the usual speed")

    def test_a_time_scale_counts_toward_the_limit_on_ticks(self):
        server = self.serve()
        client = server.lines()
        client.send("join", scene={**BENCH, "time_scale": 5})
        self.assertEqual(client.read()["code"], "over_limit")
        host = Host(server, scene={**BENCH, "tick_rate": 1e-3, "time_scale": 1e5})
        wait_for(lambda: host.client.until("state")["tick"] >= 3, "three ticks of 1,000 s")

    def test_the_scene_shows_each_change_until_a_restart(self):
        host = self.host()
        self.change_all(host)
        scene = host.scene
        ball = scene["balls"][0]
        self.assertEqual((ball["radius"], ball["mask"]), (25, ["default"]))
        self.assertEqual(scene["bats"][0]["span"], [0, 80])
        self.assertIs(scene["zones"][0]["enabled"], False)
        (joint,) = scene["joints"]
        self.assertEqual((joint["id"], joint["from"], joint["to"], joint["color"]),
                         (1, 0, 2, "#ff000080"))
        late = self.server.lines().join(room="a", role="spectator")
        self.assertEqual(late["scene"], scene)
        host.ask("restart")
        self.assertEqual(host.scene, host.welcome["scene"])
        self.assertEqual(host.state["balls"][0]["spin"], 3)

    def test_a_joint_goes_with_its_ball(self):
        host = self.host()
        self.assertEqual(host.ask("add_joint", joint={"from": 0, "to": [1, 2]})["joint"], 1)
        host.ask("remove_ball", ball=0)
        self.assertEqual([(j["id"], j["from"]) for j in host.scene["joints"]], [(0, 1)])

    def test_changes_replay_and_survive_a_crash(self):
        data = self.folder()
        host = self.host("--data", data)
        self.change_all(host)
        wait_for(lambda: self.server.metrics()["carom_unwritten_bytes"] == 0, "the disk")
        self.server.kill()
        server = self.serve("--data", data)
        back = Host(server, token=host.welcome["token"])
        self.assertEqual((back.scene, back.state["hash"]), (host.scene, host.state["hash"]))
        last = back.step(5)
        server.stop()
        self.assertEqual(replay(files_in(data)[-1])[-1]["hash"], last["hash"])

    def test_a_refusal_names_the_cause_and_changes_nothing(self):
        host = self.host()
        before = host.step(1)["hash"]
        for kind, fields, cause in [
            ("push_ball", {"ball": 7, "impulse": [1, 1]}, "ball: "),
            ("set_ball", {"ball": 0, "x": 5}, "name a property"),
            ("set_ball", {"ball": 0, "vx": 1, "mass": -1}, "mass: "),
            ("set_ball", {"ball": 0, "radius": 301}, "radius: "),
            ("set_ball", {"ball": 0, "mask": ["nobody"]}, "mask"),
            ("set_bat", {"bat": 1, "radius": 5}, "bat: "),
            ("set_bat", {"bat": 0, "control": "cue"}, "control: "),
            ("set_bat", {"bat": 0, "mass": 3}, "mass: only a runner"),
            ("place_bat", {"bat": 3, "x": 1, "y": 1}, "bat: "),
            ("add_joint", {"joint": {"from": 0, "to": 9}}, "joint: "),
            ("add_joint", {"joint": {"from": 0, "to": 1, "lenght": 2}}, '"length"'),
            ("remove_joint", {"joint": 4}, "joint: "),
            ("switch_zone", {"zone": 1, "enabled": True}, "zone: "),
        ]:
            with self.subTest(kind, **fields):
                self.assertIn(cause, host.ask(kind, **fields).get("message", ""))
        host.ask("set_gravity", gravity=[0, 0])
        self.assertEqual(host.state["hash"], before)

    def test_a_ball_that_grows_into_the_border_comes_out(self):
        host = self.host()
        host.ask("place_ball", ball=0, x=990, y=300)
        host.ask("set_ball", ball=0, radius=100)
        ball = host.step(120)["balls"][0]
        self.assertAlmostEqual(ball["x"], 900, delta=1)
        self.assertEqual((ball["vx"], ball["vy"]), (0, 0))

    def test_welcome_names_the_features_in_use(self):
        self.assertEqual(self.host().welcome["features"], ["spin", "zones", "joints"])
        self.assertEqual(self.server.lines().join(room="b", scene="air-hockey")["features"], [])

    def test_csv_has_the_rotation_of_balls_that_turn(self):
        done = carom("run", self.file("bench.json", BENCH), "--ticks", 30,
                     "--format", "csv")
        header, *_, last = (line.split(",") for line in done.stdout.splitlines())
        self.assertEqual(header[-2:], ["ball0_spin", "ball0_angle"])
        self.assertAlmostEqual(float(last[-1]), 1.5)
