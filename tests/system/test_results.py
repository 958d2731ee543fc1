"""A match's result is fixed when it ends, and the list of matches says the same."""

import csv
import json
import unittest

from fleet_support import FleetTest, last_tick
from recordings import END, advance, command, files_in, read_records, write_records
from support import DUEL, ROOT, ServerTest, carom, wait_for

KEPT = ROOT / "tests/data/recordings"
FACTS = ("winner", "score", "players", "first_tick", "last_tick", "recording")

# The ball stays away from the goals, so the score is what the host makes it.
QUIET = {**DUEL, "bats": [{**bat, "team": team}
                          for bat, team in zip(DUEL["bats"], ("left", "right"))],
         "match": {"points": 7, "countdown": 0, "bots": False},
         "goals": [{"from": [1, 1], "to": [2, 1], "team": "left"},
                   {"from": [3, 1], "to": [4, 1], "team": "right"}]}


def facts(match):
    return {key: match[key] for key in FACTS}


def lineup(match):
    return [(one["name"], one["team"], one.get("departed", False)) for one in match["players"]]


def playing(client):
    """Returns once the match has been stepped in play, with the seats as they now are."""
    client.ping()
    for _ in range(2):
        client.until("state", where=lambda state: state["match"]["phase"] == "playing")


def win(host, team):
    playing(host)
    host.send("set_score", team=team, score=7)
    return host.until("result")


def matches(server, query=""):
    return server.get_json("/api/matches" + query)["matches"]


def listed(server, *statuses):
    """The list, once it has these statuses."""
    def attempt():
        found = matches(server)
        return [match["status"] for match in found] == list(statuses) and found
    return wait_for(attempt, f"the matches {statuses}")


class ResultTest(ServerTest):
    def setUp(self):
        self.data = self.folder()

    def start(self, *flags):
        return self.serve("--data", self.data, *flags, scenes={"quiet": QUIET})

    def enter(self, server, name, **fields):
        client = server.lines()
        client.welcome = client.join(**{"room": "a", "scene": "quiet", "name": name, **fields})
        return client


class Results(ResultTest):
    def test_everyone_is_told_and_the_winner_may_leave(self):
        server = self.serve(scenes={"quiet": QUIET})
        ada, bo = self.enter(server, "Ada"), self.enter(server, "Bo")
        result = win(ada, "left")
        self.assertEqual((result["winner"], result["score"], result["recording"]),
                         ("left", {"left": 7, "right": 0}, None))
        self.assertEqual(lineup(result), [("Ada", "left", False), ("Bo", "right", False)])
        self.assertEqual(bo.until("result"), result)
        command(ada, "set_score", team="right", score=9)
        ada.send("leave")
        ada.ping()
        newcomer = self.enter(server, "Cy", role="spectator")
        self.assertEqual(newcomer.until("result"), result)
        self.assertNotIn(newcomer.welcome["player"], [one["id"] for one in result["players"]])

    def test_it_comes_ahead_of_the_state_and_once(self):
        server = self.start()
        ada = self.enter(server, "Ada", clock="lockstep", bats=2)
        ada.until("state")
        advance(ada, 3, bats=2)
        ada.send("end")
        ada.send("ping")
        seen = [ada.until("result", "state")]
        self.assertEqual((seen[0]["type"], seen[0]["winner"]), ("result", None))
        for bat in (0, 1):
            ada.send("bat", bat=bat, x=100, y=100, ticks=3)
        while seen[-1].get("tick") != 6:
            seen.append(ada.until("result", "state"))
        self.assertEqual([message["type"] for message in seen].count("result"), 1)
        self.assertEqual(facts(listed(server, "finished")[0]), facts(seen[0]))

    def test_a_bot_that_took_over_does_not_hide_the_person(self):
        server = self.start()
        ada, bo = self.enter(server, "Ada", bots="easy"), self.enter(server, "Bo")
        playing(ada)
        bo.send("leave")
        bo.ping()
        result = win(ada, "right")
        self.assertEqual(lineup(result),
                         [("Ada", "left", False), ("Bo", "right", True), ("Bot", "right", False)])
        found = wait_for(lambda: matches(server, "?status=finished"), "the match")
        self.assertEqual([facts(match) for match in found], [facts(result)])

    def test_a_crash_keeps_the_players_so_far_and_then_the_result(self):
        server = self.start()
        ada, bo = self.enter(server, "Ada", bots="easy"), self.enter(server, "Bo")
        playing(ada)
        bo.send("leave")
        wait_for(lambda: [match for match in matches(server) if len(match["players"]) == 3], "Bot")
        server.kill()
        server = self.start()
        result = win(self.enter(server, "Ada", token=ada.welcome["token"]), "left")
        self.assertIn(("Bo", "right", True), lineup(result))
        wait_for(lambda: matches(server, "?status=finished"), "the match")
        wait_for(lambda: server.metrics()["carom_unwritten_bytes"] == 0, "the disk")
        server.kill()
        server = self.start()
        self.assertEqual(self.enter(server, "Cy", role="spectator").until("result"), result)
        self.assertEqual([facts(match) for match in matches(server, "?status=finished")],
                         [facts(result)])


class Lists(ResultTest):
    def test_each_match_has_its_own_players_score_and_stretch(self):
        server = self.start()
        ada, bo = self.enter(server, "Ada"), self.enter(server, "Bo")
        first = win(ada, "right")
        bo.send("leave")
        bo.ping()
        self.enter(server, "Cy")
        command(ada, "restart")
        playing(ada)
        command(ada, "set_score", team="left", score=3)
        command(ada, "restart")
        second = win(ada, "left")
        command(ada, "restart")
        found = listed(server, "unfinished", "finished", "abandoned", "finished")
        self.assertEqual([facts(found[1]), facts(found[3])], [facts(second), facts(first)])
        self.assertEqual((found[2]["score"]["left"], found[2]["winner"]), (3, None))
        self.assertEqual([name for name, _, _ in lineup(second)], ["Ada", "Cy"])
        self.assertLess(first["last_tick"], found[2]["first_tick"])

        paged, query = [], "?limit=1&status=finished"
        while (page := server.get_json("/api/matches" + query))["next"]:
            paged += page["matches"]
            query = "?limit=1&status=finished&before=" + page["next"]
        self.assertEqual(paged + page["matches"], [found[1], found[3]])

    def test_a_match_in_several_files_is_listed_once(self):
        server = self.start("--max-recording", 1024)
        ada = self.enter(server, "Ada", clock="lockstep", bats=2)
        ada.until("state")
        advance(ada, 300, bats=2)
        ada.send("end", winner="left")
        result = ada.until("result")
        self.assertEqual(facts(listed(server, "finished")[0]), facts(result))
        self.assertGreater(len(files_in(self.data)), 2)
        self.assertEqual(result["first_tick"], 1)

    def test_a_private_match_is_reached_by_its_result_alone(self):
        server = self.start("--key", "k")
        for fields in ({"room": "p", "unlisted": True}, {"room": "q", "scene": QUIET}):
            ada = self.enter(server, "Ada", key="k", **fields)
            self.enter(server, "Bo", key="k", room=fields["room"])
            result = win(ada, "left")
            path = "/api/recordings/" + result["recording"]
            self.assertEqual(server.get(path).status, 403)
            found = wait_for(lambda: server.get(path + "?key=k").status == 200 and [
                match for match in server.get_json(path + "?key=k")["matches"]
                if match["status"] == "finished"], "the match")
            self.assertEqual([facts(match) for match in found], [facts(result)])
        self.assertEqual(matches(server, "?key=k"), [])
        self.assertEqual(server.get("/api/matches").status, 403)

    def test_a_password_hides_the_matches_that_are_played_under_it(self):
        server = self.start()
        ada, _ = self.enter(server, "Ada"), self.enter(server, "Bo")
        results = [win(ada, "left")]
        for password in ("sesame", ""):
            command(ada, "password", password=password)
            command(ada, "restart")
            results.append(win(ada, "left"))
        first, hidden, last = results
        found = listed(server, "finished", "finished")
        self.assertEqual([facts(match) for match in found], [facts(last), facts(first)])
        self.assertEqual(server.get("/api/recordings/" + hidden["recording"]).status, 200)
        for path in ("", f"/{first['recording']}.carom", f"/{last['recording']}.carom"):
            self.assertNotIn(hidden["recording"].encode(),
                             server.get("/api/recordings" + path).body)

    def test_bad_parameters_are_named(self):
        server = self.start()
        for name, value in (("before", "x"), ("status", "won"), ("limit", "0")):
            answer = server.get(f"/api/matches?{name}={value}")
            self.assertEqual(answer.status, 400)
            self.assertIn(f"{name}: expected", answer.body.decode())


class KeptFiles(ResultTest):
    def shelve(self, *contents):
        (self.data / "recordings").mkdir()
        ids = [f"20260101-120000-000-{number:024x}" for number in range(len(contents))]
        for name, content in zip(ids, contents):
            (self.data / "recordings" / f"{name}.carom").write_bytes(content)
        return ids

    def test_the_first_release_s_recordings_show_their_matches(self):
        content = (KEPT / "format-1.carom").read_bytes()
        self.assertNotIn(b'"match":{"stage"', b"".join(body for _, body in read_records(content)))
        self.shelve(content, b"no recording", content[:300])
        last, middle, first = matches(self.start())
        self.assertEqual([match["status"] for match in (first, middle, last)],
                         ["abandoned", "abandoned", "finished"])
        self.assertGreaterEqual(first["score"]["right"], 40)
        self.assertEqual((last["winner"], last["first_tick"], last["last_tick"]),
                         ("left", 361, 390))
        self.assertEqual({one["name"] for one in last["players"]}, {"Zoë"})

    def test_a_room_of_the_first_release_comes_back_with_its_result(self):
        records = read_records((KEPT / "format-1.carom").read_bytes())
        self.shelve(write_records([record for record in records if record[0] != END]))
        for _ in range(2):
            server = self.start()
            result = self.enter(server, "Cy", room="kept", role="spectator").until("result")
            self.assertEqual((result["first_tick"], result["last_tick"]), (361, 390))
            self.assertEqual(facts(listed(server, "finished", "abandoned", "abandoned")[0]),
                             facts(result))
            server.stop()

    def test_exact_says_whether_it_plays_the_same(self):
        same, other = self.shelve((KEPT / "air-hockey-1.carom").read_bytes(),
                                  (KEPT / "other-physics.carom").read_bytes())
        server = self.start()
        for name, exact in ((same, True), (other, False)):
            path = f"/api/recordings/{name}"
            wait_for(lambda: server.get_json(path)["exact"] is not None, "the check")
            self.assertIs(server.get_json(path)["exact"], exact)

    def test_a_table_shows_a_mass_that_the_host_changed(self):
        server = self.start()
        ada = self.enter(server, "Ada", clock="lockstep", bats=2)
        ada.until("state")
        advance(ada, 1, bats=2)
        ada.send("set_ball", ball=0, mass=2.5)
        ada.until("state")
        advance(ada, 1, bats=2)
        server.stop()
        table = carom("replay", *files_in(self.data), "--format", "csv").stdout
        self.assertEqual([row["ball0_mass"] for row in csv.DictReader(table.splitlines())],
                         ["1", "1", "2.5"])

    def test_a_table_has_columns_for_a_ball_that_the_host_added(self):
        server = self.start()
        ada = self.enter(server, "Ada", clock="lockstep", bats=2)
        ada.until("state")
        advance(ada, 1, bats=2)
        ada.send("add_ball", ball={"x": 300, "y": 60, "radius": 5, "mass": 3, "spin": 2})
        ada.until("state")
        advance(ada, 1, bats=2)
        server.stop()
        (path,) = files_in(self.data)
        table = carom("replay", path, "--format", "csv").stdout
        self.assertEqual([(row["ball1_x"], row["ball1_spin"], row["ball1_mass"])
                          for row in csv.DictReader(table.splitlines())],
                         [("", "", ""), ("", "", ""), ("300", "2", "3")])
        self.assertEqual(self.start().get(f"/api/recordings/{path.stem}.csv").body.decode(), table)

    def test_a_table_has_the_states_of_the_replay(self):
        (name,) = self.shelve((KEPT / "air-hockey-1.carom").read_bytes())
        (path,) = files_in(self.data)
        table = carom("replay", path, "--format", "csv").stdout
        states = [json.loads(line) for line in carom("replay", path).stdout.splitlines()]
        self.assertEqual([(int(row["tick"]), float(row["bat0_x"]))
                          for row in csv.DictReader(table.splitlines())],
                         [(state["tick"], state["bats"][0]["x"]) for state in states])
        server = self.start()
        self.assertEqual(server.get(f"/api/recordings/{name}.csv").body.decode(), table)
        part = server.get(f"/api/recordings/{name}.csv?from=100&to=125&every=10").body.decode()
        lines = table.splitlines()
        self.assertEqual(part.splitlines(),
                         [lines[0]] + [lines[1 + n] for n in (100, 110, 120, 125)])


class Fleet(FleetTest):
    def test_any_node_lists_and_serves_a_match_that_moved(self):
        data = self.folder()
        old = self.node("--data", data)
        ada = self.join(old, room="a", name="Ada", bots="easy")
        ada.until("state", where=lambda state: state["tick"] > 10)
        new = self.node("--data", data)
        (before,) = listed(new, "unfinished")
        old.stop()
        moved_at, _ = last_tick(ada)
        ada = self.rejoin(new, ada)
        ada.until("state", where=lambda state: state["tick"] > moved_at + 10)
        ada.send("end", winner="left")
        result = ada.until("result")
        self.assertEqual(result["first_tick"], before["first_tick"])

        third = self.node("--data", data)
        for node in (new, third):
            self.assertEqual(facts(listed(node, "finished")[0]), facts(result))
            early, late = (f"/api/recordings/{match['recording']}" for match in (before, result))
            self.assertEqual(node.get_json(late)["previous"], before["recording"])
            self.assertEqual(node.get_json(early)["next"], result["recording"])
            for path in (early, late):
                self.assertEqual(node.get_json(path + "/states")["messages"][-1]["type"], "state")
                self.assertEqual(node.get(path + ".carom").body[1:6], b"CAROM")

        new.kill()
        self.assertEqual(self.rejoin(third, ada).until("result"), result)
        self.assertEqual(facts(listed(third, "finished")[0]), facts(result))


if __name__ == "__main__":
    unittest.main()
