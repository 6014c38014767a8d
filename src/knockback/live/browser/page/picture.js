// Asks for a picture at each refresh of the screen, and shows those that come.

import { settings } from "./settings.js";

const AUTO_ROWS = [720, 540, 360]; // "Auto" goes down this list until the picture keeps up
const [SMOOTH, EASY] = [45, 58]; // frames a second
const ON_THE_WAY = 2; // one is drawn while the last is unpacked; more would only add delay
const LEAST = [640, 360];
const MOST = [3840, 2160];

export class Picture {
  #canvas = document.getElementById("picture");
  #context = this.#canvas.getContext("bitmaprenderer", { alpha: false });
  #unpacked = Promise.resolve();
  #awaited = 0;
  #shown = 0;
  #step = 0;
  #meter = null;
  #rate = 0;
  #slowSeconds = 0;
  #asked = "";

  constructor(send) {
    this.send = send;
  }

  // Draw once even if the game stands still, and try a larger picture again if the last kept up with ease.
  newGame() {
    this.#asked = "";
    if (this.#rate > EASY) [this.#step, this.#rate] = [Math.max(this.#step - 1, 0), 0];
  }

  refresh(moving) {
    const [width, height] = this.#size();
    this.#measure(moving);
    if (this.#awaited >= ON_THE_WAY || !(moving || this.#asked !== `${width}x${height}`)) return;
    this.#asked = `${width}x${height}`;
    this.#awaited += 1;
    this.send("draw", { width, height });
  }

  show(bytes) {
    const unpacking = createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
    this.#unpacked = this.#unpacked.then(async () => {
      const bitmap = await unpacking;
      if (this.#canvas.width !== bitmap.width || this.#canvas.height !== bitmap.height) {
        Object.assign(this.#canvas, { width: bitmap.width, height: bitmap.height });
      }
      this.#context.transferFromImageBitmap(bitmap);
      this.#awaited -= 1;
      this.#canvas.dataset.frames = ++this.#shown;
    });
  }

  // The window's shape, with the chosen number of rows.
  #size() {
    const sides = [Math.max(innerWidth, 1), Math.max(innerHeight, 1)];
    const rows = Math.min(Number(settings.rows) || AUTO_ROWS[this.#step], sides[1] * devicePixelRatio);
    const scale = Math.max(rows / sides[1], LEAST[0] / sides[0], LEAST[1] / sides[1]);
    return sides.map((side, axis) => Math.min(Math.round(side * scale), MOST[axis]));
  }

  #measure(moving) {
    const now = performance.now();
    if (moving && this.#meter && now - this.#meter.since < 1000) return;
    if (moving && this.#meter) {
      this.#rate = ((this.#shown - this.#meter.shown) * 1000) / (now - this.#meter.since);
      document.getElementById("rate").textContent = `${this.#canvas.height}p, ${Math.round(this.#rate)} frames/s`;
      this.#slowSeconds = this.#rate < SMOOTH && settings.rows === "auto" ? this.#slowSeconds + 1 : 0;
      if (this.#slowSeconds === 2) [this.#step, this.#slowSeconds] = [Math.min(this.#step + 1, AUTO_ROWS.length - 1), 0];
    }
    this.#meter = moving ? { since: now, shown: this.#shown } : null;
  }
}
