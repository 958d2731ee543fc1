// The host's pause button, and why the clock has stopped.
import { nameOf } from "../scoreboard.js";
import { addTool, setFace } from "../toolbar.js";

/** @type {import("../game.js").Feature} */
export function pause(game) {
  const { client } = game;
  const paused = () => client.players?.paused === "host";
  const onclick = () => game.command(paused() ? "resume" : "pause");
  const button = addTool({ id: "pause", icon: "pause", label: "Pause", key: "P", onclick });
  button.hidden = true;
  client.on("players", () => {
    button.hidden = !game.hosting;
    setFace(button, paused() ? "play" : "pause", paused() ? "Resume" : "Pause");
  });

  const actions = [
    { label: "Resume", run: () => game.command("resume") },
    { label: "Step", run: () => game.command("step") },
  ];
  game.notices.add(() => {
    if (paused()) return { title: "Paused", small: true, actions: game.hosting ? actions : [] };
    if (client.players?.paused !== "seat") return null;
    const away = game.players.find(({ held, bat }) => held && bat !== null);
    if (!away) return { title: "Get ready", small: true };
    // How long is the server's to say: after a crash it is longer than after a dropped link.
    const text = "Their connection dropped. Their seat is being held.";
    return { title: `Waiting for ${nameOf(away)}`, text };
  });
}
