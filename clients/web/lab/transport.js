// The clock's controls: rewind, step, play and slow motion. Those who only watch see where it stands.
import { element, setText } from "../page/dom.js";
import { setFace } from "../page/toolbar.js";
import { timeText } from "./numbers.js";

/** @import { Lab, Part } from "./lab.js" */

const SPEEDS = [1, 0.5, 0.25, 0.1, 0.02];

/** @type {(symbol: string, label: string, onclick: () => unknown) => HTMLButtonElement} */
function control(symbol, label, onclick) {
  const button = element("button", { className: "icon", onclick });
  setFace(button, symbol, label);
  return button;
}

/**
 * @param {Lab} lab
 * @returns {Part}
 */
export function transport(lab) {
  const { bench } = lab;
  const rewind = control("rewind", "Rewind", () => lab.rewind(() => 0));
  const back = control("back", "Step back", () => lab.rewind((run) => run.lastChange));
  const play = control("play", "Play", () => lab.send(bench.paused ? "resume" : "pause"));
  play.classList.add("primary");
  const step = control("forward", "Step", () => lab.send("step"));
  const speed = element("select", { ariaLabel: "Speed" });
  speed.append(...SPEEDS.map((each) => new Option(`${each}×`, `${each}`)));
  speed.onchange = () => lab.send("speed", { speed: Number(speed.value) });
  const slider = element("input", { type: "range", ariaLabel: "Moment of the run", min: "0" });
  slider.oninput = () => {
    const index = slider.valueAsNumber;
    lab.rewind(() => index);
  };
  const [time, status] = [
    element("b", { id: "lab-time" }),
    element("span", { className: "muted" }),
  ];
  const controls = element("span", { className: "row" }, rewind, back, play, step, speed);
  return {
    element: element("div", { className: "transport" }, controls, status, time, slider),
    update(run) {
      controls.hidden = !bench.mayControl;
      status.hidden = bench.mayControl;
      rewind.hidden = back.hidden = slider.hidden = !lab.mayRewind;
      setFace(play, bench.paused ? "play" : "pause", bench.paused ? "Play" : "Pause");
      if (document.activeElement !== speed) speed.value = `${bench.speed}`;
      slider.max = `${run.samples.length - 1}`;
      if (!lab.isSending) slider.valueAsNumber = run.cursor;
      setText(time, timeText(run.now.time));
      const pace = bench.speed < 1 ? `Slow motion, ${bench.speed}×` : "Running";
      setText(status, bench.paused ? "Paused by the host" : pace);
    },
  };
}
