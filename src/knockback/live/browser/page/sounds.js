// Short tones, made on the spot.

import { settings } from "./settings.js";

// A wave's shape, its pitch at the start and at the end, and seconds.
const TONES = {
  count: ["sine", 520, 520, 0.15],
  go: ["sine", 1040, 1040, 0.3],
  hit: ["triangle", 420, 140, 0.09],
  hurt: ["sawtooth", 150, 60, 0.14],
  good: ["triangle", 520, 1040, 0.45],
  bad: ["triangle", 330, 110, 0.45],
};
let audio;

export function sound(name) {
  if (!settings.sound) return;
  audio ??= new AudioContext();
  const [type, from, to, seconds] = TONES[name];
  const [wave, loudness] = [new OscillatorNode(audio, { type }), new GainNode(audio)];
  const [start, end] = [audio.currentTime, audio.currentTime + seconds];
  wave.frequency.setValueAtTime(from, start).exponentialRampToValueAtTime(to, end);
  loudness.gain.setValueAtTime(0.15, start).exponentialRampToValueAtTime(0.005, end);
  wave.connect(loudness).connect(audio.destination);
  wave.start(start);
  wave.stop(end);
}
