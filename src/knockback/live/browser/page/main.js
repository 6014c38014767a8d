// The socket, the menu and the pointer. The game runs while the pointer is locked, and the menu shows while it is not.

import { Controls } from "./controls.js";
import { showStatus } from "./hud.js";
import { Picture } from "./picture.js";
import { settings } from "./settings.js";

const REPLACED = 4000;
const LABELS = { loading: "Loading", ready: "Play", over: "Rematch", closed: "Reconnect" };
const element = (id) => document.getElementById(id);
const titled = (name) => name.charAt(0).toUpperCase() + name.slice(1);
const locked = () => Boolean(document.pointerLockElement);
const phase = () => document.body.dataset.phase;

const socket = Object.assign(new WebSocket(`ws://${location.host}/play`), { binaryType: "arraybuffer" });
const send = (type, fields) => socket.readyState === WebSocket.OPEN && socket.send(JSON.stringify({ type, ...fields }));
const [controls, picture] = [new Controls(send), new Picture(send)];
let [shownGame, status, trouble] = [null, null, ""];

function enter(next, note = "") {
  document.body.dataset.phase = next;
  Object.assign(element("play"), { textContent: LABELS[next] ?? "Resume", disabled: next === "loading" });
  element("choices").disabled = next === "loading" || next === "closed";
  element("give-up").hidden = next !== "playing";
  element("note").textContent = note;
}

function choose() {
  const [game, map, level] = ["game", "map", "level"].map((id) => element(id).value);
  enter("loading", game === shownGame ? "" : "The first start of a game compiles it, which can take a minute.");
  send("choice", { game, map, level });
}

function showMenu(menu) {
  for (const id of ["game", "map", "level"]) {
    element(id).replaceChildren(...menu[`${id}s`].map((name) => new Option(titled(name), name)));
    element(id).value = menu.choice[id];
  }
  element("player").textContent = menu.player;
  element("opponent").textContent = titled(menu.opponent);
  element("place").textContent = `${titled(menu.choice.game)} on ${titled(menu.map)}`;
  [shownGame, status] = [menu.choice.game, null];
  enter("ready");
  picture.newGame();
  followPointer();
}

function followPointer() {
  document.body.classList.toggle("locked", locked());
  if (locked()) controls.resend();
  else controls.releaseAll();
  send("run", { on: locked() });
}

async function lockPointer() {
  // Raw movement where the system has it: no acceleration, and none of the leaps that fast mice cause.
  const canvas = element("picture");
  try {
    await canvas.requestPointerLock({ unadjustedMovement: true });
  } catch {
    await canvas.requestPointerLock();
  }
}

async function play() {
  if (phase() === "closed") return location.reload();
  if (phase() === "over") choose();
  element("note").textContent = "";
  element("play").blur();
  try {
    await lockPointer();
  } catch {
    element("note").textContent = "The browser kept the mouse, as it does for a moment after Esc. Click again.";
    return;
  }
  if (settings.fullscreen) {
    // Only in full screen may a page keep Ctrl+W, which is sprinting forward, from closing it.
    await document.documentElement.requestFullscreen();
    await navigator.keyboard?.lock(["KeyW"]);
  }
}

socket.onmessage = ({ data }) => {
  if (data instanceof ArrayBuffer) return picture.show(data);
  const message = JSON.parse(data);
  if (message.type === "menu") showMenu(message);
  if (message.type === "trouble") trouble = message.text;
  if (message.type === "status" && phase() !== "loading") {
    if (message.phase !== phase()) enter(message.phase);
    showStatus(message, status);
    status = message;
  }
};
socket.onclose = ({ code }) => {
  enter("closed", trouble || (code === REPLACED ? "The game was opened in another tab." : "Knockback has stopped."));
  document.exitPointerLock();
};

element("play").onclick = play;
element("give-up").onclick = element("choices").onchange = choose;
document.onpointerlockchange = followPointer;
addEventListener("keydown", (event) => event.code === "KeyR" && phase() === "over" && locked() && choose());
addEventListener("beforeunload", (event) => locked() && event.preventDefault()); // Ctrl+W again

requestAnimationFrame(function refresh() {
  requestAnimationFrame(refresh);
  controls.flush();
  if (phase() !== "loading" && phase() !== "closed") picture.refresh(locked());
});
