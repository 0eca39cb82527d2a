// Colours that stay apart under the common kinds of colour blindness, on light and dark backgrounds.

const UNRELIABLE = [222, 96, 20];
const MIDDLING = [158, 163, 174];
const RELIABLE = [28, 118, 214];

/** From orange (0) through grey to blue (1). theme.css repeats the three stops for `.aw-ramp`. */
export function reliabilityRgb(reliability: number): number[] {
  const end = reliability < 0.5 ? UNRELIABLE : RELIABLE;
  const share = Math.min(1, Math.abs(reliability - 0.5) * 2);
  return MIDDLING.map((channel, index) => Math.round(channel + (end[index] - channel) * share));
}

export function reliabilityColour(reliability: number): string {
  return `rgb(${reliabilityRgb(reliability).join(" ")})`;
}

/** Okabe and Ito's palette. A class is always named as well, since the colours repeat; −1 is grey. */
const CLASSES = ["#2b8ad6", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#b5a800", "#8a8f99"];

export function classColour(index: number): string {
  return CLASSES[index % CLASSES.length] ?? CLASSES[CLASSES.length - 1];
}
