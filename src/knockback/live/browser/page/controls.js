// Keys and mouse, passed on as they are. What they do is the server's affair.

import { settings } from "./settings.js";

// By a key's place and not its letter, so that other layouts work too.
const KEYS = {
  KeyW: "forward", KeyS: "back", KeyA: "left", KeyD: "right", Space: "jump",
  ControlLeft: "sprint", ControlRight: "sprint", ShiftLeft: "sneak", ShiftRight: "sneak",
};
const MOUSE = { 0: "attack", 2: "use" };
const WHEEL_STEP = 40; // pixels; a touchpad scrolls by a few at a time

export class Controls {
  #held = new Set();
  #moved = [0, 0];
  #scrolled = 0;

  constructor(send) {
    this.send = send;
    const listen = (type, handle) =>
      addEventListener(type, (event) => document.pointerLockElement && handle(event), { passive: false });
    listen("keydown", (event) => this.#key(event, true));
    listen("keyup", (event) => this.#key(event, false));
    listen("mousedown", (event) => this.#press(MOUSE[event.button], true));
    listen("mouseup", (event) => {
      event.preventDefault(); // a side button would leave the page
      this.#press(MOUSE[event.button], false);
    });
    listen("mousemove", (event) => {
      this.#moved = [this.#moved[0] + event.movementX, this.#moved[1] + event.movementY];
    });
    listen("wheel", (event) => this.#scroll(event));
    listen("contextmenu", (event) => event.preventDefault());
  }

  // Send how far the mouse has turned. The slider has the scale of Minecraft's.
  flush() {
    const degrees = 1.2 * (0.2 + 0.003 * settings.sensitivity) ** 3;
    const [yaw, pitch] = this.#moved.map((count) => count * degrees);
    if (yaw || pitch) this.send("turn", { yaw, pitch });
    this.#moved = [0, 0];
  }

  // Tell a new game what is held already.
  resend() {
    for (const button of this.#held) this.send("press", { button, down: true });
    this.send("press", { button: "sprint", down: settings.sprint || this.#held.has("sprint") });
  }

  releaseAll() {
    for (const button of this.#held) this.#press(button, false);
  }

  #press(button, down) {
    if (!button || this.#held.has(button) === down) return;
    this.#held[down ? "add" : "delete"](button);
    this.flush();
    this.send("press", { button, down: down || (button === "sprint" && settings.sprint) });
  }

  #key(event, down) {
    if (/^F\d/.test(event.code)) return;
    event.preventDefault(); // with Ctrl held to sprint, most keys are shortcuts
    this.#press(KEYS[event.code], down);
    const digit = /^Digit([1-9])$/.exec(event.code);
    if (digit && down) this.send("select", { slot: digit[1] - 1 });
  }

  #scroll(event) {
    event.preventDefault();
    this.#scrolled += (event.deltaY || event.deltaX) * (event.deltaMode ? WHEEL_STEP : 1); // Shift scrolls sideways
    if (Math.abs(this.#scrolled) < WHEEL_STEP) return;
    this.send("select", { step: Math.sign(this.#scrolled) });
    this.#scrolled = 0;
  }
}
