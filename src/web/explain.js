// Says in plain words why a syllable does not fit.

const TONES = ["", "high and level", "rising", "low and dipping", "falling", "light"];

/**
 * @param {number} semitones
 * @returns {string}
 */
function move(semitones) {
  if (semitones === 0) return "stays level";
  return `${Math.abs(semitones) > 2 ? "leaps" : "steps"} ${semitones > 0 ? "up" : "down"}`;
}

/**
 * @param {Syllable[]} syllables
 * @param {number} index
 * @returns {string[]}
 */
export function misfitsOf(syllables, index) {
  const { text, pinyin, tone, pitches, fits } = syllables[index];
  const before = syllables[index - 1];
  const reasons = [];
  if (fits.inter === false) {
    const tones = `a ${TONES[before.tone]} tone followed by a ${TONES[tone]} one`;
    reasons.push(`${before.text}${text} (${before.pinyin} ${pinyin}) is ${tones}, but the tune ${move(pitches[0] - before.pitches[0])}.`);
  }
  if (fits.intra === false) reasons.push(`${text} (${pinyin}) is ${TONES[tone]}, but it is held over notes that move another way.`);
  if (fits.rest === false) reasons.push(`A rest falls inside a word, between ${before.text} and ${text}.`);
  return reasons;
}

/**
 * A misfit between two words is slight, since a listener seldom mishears there.
 * @param {Syllable} syllable
 * @returns {"misfit" | "slight" | undefined}
 */
export function severity({ fits, in_word }) {
  if (fits.intra === false || fits.rest === false || (fits.inter === false && in_word)) return "misfit";
  return fits.inter === false ? "slight" : undefined;
}

/**
 * @param {Rendering} rendering
 * @returns {string}
 */
export function summary({ syllables }) {
  const [misfits, slight] = ["misfit", "slight"].map((kind) => syllables.filter((syllable) => severity(syllable) === kind).length);
  return [misfits && `${misfits} ${misfits > 1 ? "misfits" : "misfit"}`, slight && `${slight} slight`].filter(Boolean).join(", ") || "all fit";
}
