// The score, the clock, the banners and the numbers on the hotbar. Hearts and the hotbar itself are in the picture.

import { sound } from "./sounds.js";

const ENDINGS = { player: ["Victory!", "good"], agent: ["Defeat", "bad"], nobody: ["Draw", ""] };
const element = (id) => document.getElementById(id);
let fading;

export function showStatus(status, before) {
  const { phase, seconds, goals, health, wins, counts } = status;
  const clock = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
  element("score").textContent = (goals ?? wins).join(" : ");
  element("clock").textContent = phase === "playing" ? clock : goals ? "goals" : "wins";
  for (const side of [0, 1]) Object.assign(element(`health-${side}`), { hidden: !health, value: health?.[side] ?? 0 });
  if (String(counts) !== String(before?.counts)) element("counts").replaceChildren(...counts.map(countLabel));
  announce(status, before ?? status);
}

function countLabel(count) {
  return Object.assign(document.createElement("span"), { textContent: count < 0 ? "" : count });
}

function announce(now, before) {
  const rose = (pair, side) => now[pair]?.[side] > before[pair]?.[side];
  if (rose("hits", 0)) sound("hit");
  if (rose("hits", 1) || now.health?.[0] < before.health?.[0]) sound("hurt");
  if (now.phase === "ready") {
    banner("");
  } else if (now.phase === "countdown" && (before.phase !== now.phase || before.seconds !== now.seconds)) {
    banner(now.seconds, "", "count");
  } else if (now.phase === "over") {
    const [words, mood] = ENDINGS[now.winner];
    const summary = `Hits ${now.hits.join(" : ")} \u2003 Wins ${now.wins.join(" : ")}`;
    banner(words, mood, before.phase !== "over" && mood, `${summary}\nR for a rematch, Esc for the menu`);
  } else if (now.phase === "playing" && before.phase !== "playing") {
    flash("Fight!", "good", "go");
  } else if (rose("goals", 0) || rose("goals", 1)) {
    const mood = rose("goals", 0) ? "good" : "bad";
    flash(mood === "good" ? "You score!" : "They score", mood, mood);
  }
}

function banner(words, mood = "", tone = "", below = "") {
  clearTimeout(fading);
  Object.assign(element("headline"), { textContent: words, className: mood });
  element("subline").textContent = below;
  if (tone) sound(tone);
}

function flash(words, mood, tone) {
  banner(words, mood, tone);
  fading = setTimeout(() => banner(""), 800);
}
