// Plays a line's melody, and tells which syllable is sounding.

const SECONDS_PER_QUARTER = 0.55;
/** Files differ in what they call a quarter note, so a usual syllable is kept to about this long. */
const USUAL_SECONDS = [0.3, 0.7];

let stopCurrent = () => {};

/**
 * @param {Group[]} melody
 * @param {(index: number) => void} light given -1 at the end
 * @returns {() => void} stops it
 */
export function play(melody, light) {
  stopCurrent();
  const lengths = melody.map((group) => group.durations.reduce((sum, duration) => sum + duration)).sort((a, b) => a - b);
  const usual = lengths[lengths.length >> 1];
  const beat = Math.min(Math.max(usual * SECONDS_PER_QUARTER, USUAL_SECONDS[0]), USUAL_SECONDS[1]) / usual;
  const audio = new AudioContext();
  /** @type {number[]} */
  const timers = [];
  let now = 0.1;
  melody.forEach((group, index) => {
    now += index ? group.rest_before * beat : 0;
    timers.push(setTimeout(light, 1000 * now, index));
    group.pitches.forEach((pitch, note) => {
      const end = now + group.durations[note] * beat;
      const voice = new OscillatorNode(audio, { type: "triangle", frequency: 440 * 2 ** ((pitch - 69) / 12) });
      const loudness = new GainNode(audio, { gain: 0 });
      loudness.gain.setTargetAtTime(0.25, now, 0.01).setTargetAtTime(0, Math.max(now, end - 0.06), 0.02);
      voice.connect(loudness).connect(audio.destination);
      voice.start(now);
      voice.stop(end + 0.1);
      now = end;
    });
  });
  const stop = () => {
    timers.forEach(clearTimeout);
    if (audio.state !== "closed") void audio.close();
    light(-1);
  };
  timers.push(setTimeout(stop, 1000 * now + 150));
  return (stopCurrent = stop);
}
