"""The npm package, installed in a new project: in Node, in TypeScript, bundled, and by a tag."""

import json

from packages import PACKAGES, ROOT, VERSION, PackageTest, run

TOOLS = ROOT / "tests/node_modules"
FALL = """
const game = await Simulation.create({
  size: [10, 100], gravity: [0, 10], balls: [{ x: 5, y: 1, radius: 1 }],
});
game.step(60);
console.log(game.state.balls[0].y.toFixed(3));
"""
JOIN = """
const client = connect({ server: SERVER, WebSocket });
console.log((await client.join({ room: "a", scene: "pong" })).scene.bats?.length);
client.close();
"""
FIRST_LINES = """
import { launchBrowser } from "%s/tests/browser/support.js";
const browser = await launchBrowser();
const page = await browser.newPage();
page.on("pageerror", (error) => { throw error; });
const lines = [];
const done = new Promise((resolve) => page.on("console", (line) => {
  if (line.type() === "log" && lines.push(line.text()) === 2) resolve();
}));
await page.goto(process.argv[2]);
await done;
console.log(lines.join("\\n"));
await browser.close();
""" % ROOT


class Npm(PackageTest):
    def setUp(self):
        self.project = self.folder()
        self.write("package.json", '{"type": "module"}')
        self.run_here("npm", "install", "--offline", PACKAGES / f"carom-{VERSION}.tgz")
        self.server = self.serve("--www", self.project)
        self.url = f"http://127.0.0.1:{self.server.port}/"
        self.body = FALL + JOIN.replace("SERVER", json.dumps(self.url))
        self.module = 'import { Simulation, connect } from "carom";' + self.body

    def write(self, name, text):
        (self.project / name).write_text(text)

    def run_here(self, *command):
        return run(*command, cwd=self.project, timeout=120)

    def open_page(self, path):
        self.write("open.js", FIRST_LINES)
        return self.run_here("node", "open.js", f"{self.url}www/{path}")

    def test_in_node(self):
        self.write("main.js", f'import WebSocket from "{TOOLS}/ws/wrapper.mjs";' + self.module)
        self.assertEqual(self.run_here("node", "main.js"), "6.000\n2\n")

    def test_in_strict_typescript(self):
        self.write("main.ts", self.module + """
            import type { Scene } from "carom/types";
            // @ts-expect-error A scene needs a size.
            const scene: Scene = {};
            // @ts-expect-error A target is two numbers.
            client.move("left", 1);
        """)
        self.run_here(TOOLS / ".bin/tsc", "--strict", "--noEmit", "--target", "es2022", "--module",
                      "nodenext", "main.ts")

    def test_in_a_bundler(self):
        self.write("main.js", self.module)
        self.write("index.html", '<script type="module" src="main.js"></script>')
        self.run_here(TOOLS / ".bin/vite", "build", "--base=./", "--target=es2022")
        self.assertEqual(self.open_page("dist/index.html"), "6.000\n2\n")

    def test_from_a_script_tag(self):
        self.write("index.html", '<script src="node_modules/carom/dist/carom.js"></script>'
                   f'<script type="module">const {{ Simulation, connect }} = Carom;{self.body}'
                   "</script>")
        self.assertEqual(self.open_page("index.html"), "6.000\n2\n")
