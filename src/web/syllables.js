// A line as a picture: each syllable's notes, with its character, pinyin and tone contour under them.

import { drawing, make } from "./dom.js";
import { misfitsOf, severity } from "./explain.js";

const CONTOURS = ["", "M2 3H18", "M2 11L18 2", "M2 6L9 12L18 4", "M2 2L18 12", "M9.5 8h1"];
const WIDTH = 48;
const HEIGHT = 54;
const MARGIN = 6;
/** A narrow melody is not stretched to look like a wide one. */
const SMALLEST_RANGE = 9;

/**
 * @param {Group} group
 * @param {number} highest
 * @param {number} range
 * @returns {SVGElement}
 */
function notes({ pitches, durations }, highest, range) {
  const total = durations.reduce((sum, duration) => sum + duration, 0);
  let left = 0;
  const bars = pitches.map((pitch, index) => {
    const width = (WIDTH * durations[index]) / total;
    const inset = Math.min(4.5, width / 2);
    const bar = `M${left + inset} ${MARGIN + ((highest - pitch) / range) * (HEIGHT - 2 * MARGIN)}h${width - 2 * inset}`;
    left += width;
    return bar;
  });
  return drawing("notes", `0 0 ${WIDTH} ${HEIGHT}`, bars.join(""));
}

/**
 * A button for each syllable, and for each note that still lacks one.
 * @param {Line} line
 * @returns {HTMLButtonElement[]}
 */
export function syllableButtons({ melody, current, locks }) {
  const syllables = current?.syllables ?? [];
  const pitches = melody?.flatMap((group) => group.pitches) ?? [];
  const spread = Math.max(...pitches) - Math.min(...pitches);
  const range = Math.max(spread, SMALLEST_RANGE);
  const highest = Math.max(...pitches) + (range - spread) / 2;
  return Array.from({ length: Math.max(syllables.length, melody?.length ?? 0) }, (_, index) => {
    const [syllable, group] = [syllables.at(index), melody?.at(index)];
    const misfits = syllable ? misfitsOf(syllables, index) : [];
    const classes = ["syllable", syllable && severity(syllable), index && group?.rest_before && "after-rest"];
    const button = make("button", {
      type: "button",
      className: classes.filter(Boolean).join(" "),
      disabled: !syllable?.pinyin,
      title: misfits.join(" "),
      ariaLabel: syllable ? `Lock ${syllable.text} ${syllable.pinyin}. ${misfits.join(" ")}` : "No words yet",
      ariaPressed: `${locks.includes(index)}`,
    });
    if (melody) button.append(notes(group ?? { pitches: [], durations: [], rest_before: 0 }, highest, range));
    button.append(
      make("span", { className: syllable?.pinyin ? "character" : "character kept", lang: "zh" }, syllable?.text ?? ""),
      make("span", { className: "pinyin" }, syllable?.pinyin ?? ""),
      drawing("contour", "0 0 20 14", syllable?.pinyin ? CONTOURS[syllable.tone] : ""),
    );
    return button;
  });
}
