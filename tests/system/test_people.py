"""What a room knows of people, through a crash; and players for whom a site vouches."""

import base64
import hashlib
import hmac
import json
import subprocess
import time
import unittest

from support import ServerTest, carom, wait_for

ADA, BO, CY = (name * 8 for name in ("ada", "bo", "cy"))
SECRET = b"0123456789abcdef" * 2


def refusal(server, **fields):
    client = server.lines()
    client.send("join", **fields)
    return client.until("error", "welcome")


def command(client, kind, **fields):
    client.send(kind, **fields)
    client.until("done")


class Crash(ServerTest):
    def test_people_and_the_hosts_orders_come_back_and_no_secret_leaks(self):
        data = self.folder()
        server = self.serve("--data", data)
        ada, bo, cy = (server.lines() for _ in range(3))
        first = ada.join(room="a", scene="pong", identity=ADA, password="open sesame")
        bo.join(room="a", identity=BO, password="open sesame")
        cy.join(room="a", identity=CY, password="open sesame", role="spectator")
        command(ada, "set_score", team="left", score=4)
        command(ada, "ban", player=3)
        command(ada, "mute", player=2)
        command(ada, "pause")

        def recorded():
            return b"".join(path.read_bytes() for path in data.glob("recordings/*.carom"))

        wait_for(lambda: b'"paused":true' in recorded(), "the disk")
        server.kill()
        written = recorded() + server.log().encode()
        for secret in (ADA, BO, CY, "open sesame", (data / "secret").read_text(), '"secret"'):
            self.assertNotIn(secret.encode(), written)

        server = self.serve("--data", data)
        bo = server.lines()
        welcome = bo.join(room="a", identity=BO, queue=True, create=False)
        self.assertEqual((welcome["player"], welcome["bat"]), (2, 1))
        self.assertEqual(welcome["server"], first["server"])
        self.assertGreaterEqual(bo.until("state")["score"]["left"], 4)
        roster = bo.until("players")
        self.assertEqual((roster["host"], roster["players"][1]["muted"]), (1, True))
        self.assertGreater(roster["players"][0]["hold"], 500)
        self.assertEqual(refusal(server, room="a", identity=CY)["code"], "banned")
        self.assertEqual(refusal(server, room="a")["code"], "bad_password")
        server.lines().join(room="a", password="open sesame", role="spectator")
        self.assertEqual(server.get_json("/api/recordings")["recordings"], [])


def encode(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=")


def with_secret(secret, digest=hashlib.sha256):
    return lambda text: hmac.digest(secret, text, digest)


def token(sign=with_secret(SECRET), alg="HS256", **claims):
    claims = {"sub": "user-1", "aud": "carom", "exp": time.time() + 60, **claims}
    parts = {"alg": alg, "typ": "JWT"}, {k: v for k, v in claims.items() if v is not None}
    text = b".".join(encode(json.dumps(part).encode()) for part in parts)
    return (text + b"." + encode(sign(text))).decode()


def node(script, *args, text=b""):
    return subprocess.run(["node", "-e", script, *args], input=text, capture_output=True,
                          check=True).stdout


class Accounts(ServerTest):
    def test_only_a_sound_token_admits(self):
        key = self.file("key", b"\xef\xbb\xbf" + SECRET + b"\r\n")
        server = self.serve("--jwt-key", key, "--jwt-required")
        for jwt, cause in [
            (None, "signed-in"),
            ("a.b.c", "not signed"),
            (token(with_secret(b"another")), "not signed"),
            (token(lambda text: b"", "none"), "HS256"),
            (token(with_secret(SECRET, hashlib.sha512), "HS512"), "HS256"),
            (token(exp=time.time() - 5), "expired"),
            (token(exp=None), "exp"),
            (token(nbf=time.time() + 600), "not valid yet"),
            (token(aud="shop"), "audience"),
            (token(aud=None), "aud"),
            (token(sub=None), "sub"),
            (token(room="b"), "another room"),
        ]:
            with self.subTest(cause):
                error = refusal(server, room="a", jwt=jwt)
                self.assertEqual(error.get("code"), "bad_jwt")
                self.assertIn(cause, error["message"])
        welcome = server.lines().join(room="a", jwt=token(aud=["shop", "carom"], room="a"))
        server.lines().join(room="a", token=welcome["token"])

    def test_an_account_owns_its_name_and_carries_its_ban(self):
        server = self.serve("--jwt-key", self.file("key", SECRET))
        guest, ada, teacher = (server.lines() for _ in range(3))
        guest.join(room="a", scene="doubles", name="ada")
        self.assertEqual(ada.join(room="a", name="Eve", jwt=token(name="Ada"))["name"], "Ada")
        names = {each["name"]: each.get("verified") for each in ada.until("players")["players"]}
        self.assertEqual(names, {"ada 1": None, "Ada": True, "Bot": None})
        ada.send("name", name="Eve")
        self.assertEqual(ada.until("error")["place"], "name")
        teacher.join(room="a", jwt=token(sub="teacher", host=True))
        command(teacher, "ban", player=2)
        self.assertEqual(refusal(server, room="a", jwt=token(), identity=BO)["code"], "banned")
        self.assertNotIn("user-1", server.log())

    def test_public_keys(self):
        for alg, kind in ("RS256", "rsa"), ("ES256", "ec"):
            public, private = json.loads(node("""
                const keys = require("crypto").generateKeyPairSync(process.argv[1],
                    {modulusLength: 2048, namedCurve: "P-256"});
                console.log(JSON.stringify([
                    JSON.stringify(keys.publicKey.export({format: "jwk"})),
                    keys.privateKey.export({type: "pkcs8", format: "pem"})]));
            """, kind))

            def sign(text):
                return node("""process.stdout.write(require("crypto").sign("sha256",
                    fs.readFileSync(0), {key: process.argv[1], dsaEncoding: "ieee-p1363"}))""",
                            "--", private, text=text)

            key = self.file("key", public.encode())
            server = self.serve("--jwt-key", key, "--jwt-algorithm", alg)
            server.lines().join(room="a", jwt=token(sign, alg))
            for wrong in token(with_secret(public.strip().encode())), token(alg=alg):
                self.assertEqual(refusal(server, room="a", jwt=wrong).get("code"), "bad_jwt")
            self.assertIn("--jwt-algorithm", carom("serve", "--port", 0, "--jwt-key", key).stderr)

    def test_flags_that_cannot_work_are_refused(self):
        for args, cause in [
            (["--jwt-required"], "needs --jwt-key"),
            (["--jwt-key", self.folder() / "none"], "No such file"),
            (["--jwt-key", self.file("key", b"short")], "32 bytes"),
            (["--jwt-key", self.file("key", SECRET), "--jwt-algorithm", "RS256"], "JWK"),
        ]:
            done = carom("serve", "--port", 0, *args)
            self.assertEqual(done.returncode, 2)
            self.assertIn(cause, done.stderr)


if __name__ == "__main__":
    unittest.main()
