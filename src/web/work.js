// The song being edited, and what the service is asked to do to it.

import { post, postLines } from "./api.js";

/** A multiple of the length of every scheme on offer, so that no portion cuts through one. */
const PORTION = 48;
const CHOICES = 6;
/** @type {Settings} */
const DEFAULTS = { preset: "balanced", rhyme: "off", script: "simplified", glossary: "" };

/**
 * @param {{text: string, melody?: Group[], english?: boolean}} line
 * @returns {Line}
 */
function fresh(line) {
  return { ...line, choices: [], warnings: [], edited: false, locks: [] };
}

/**
 * @param {string} name
 * @param {ArrayBuffer} bytes
 * @param {string} [tune]
 * @returns {Promise<Work>}
 */
export async function openFile(name, bytes, tune) {
  /** @type {ReadSong} */
  const song = await (await post(`songs/read?${new URLSearchParams(tune ? { tune } : {})}`, bytes)).json();
  const verses = song.parts.flatMap((part) =>
    part.verses.map((verse) => ({
      name: [song.parts.length > 1 && part.name, part.verses.length > 1 && `Verse ${verse.label}`].filter(Boolean).join(" · "),
      lines: verse.lines.map(fresh),
    })),
  );
  const file = { name, bytes, format: song.format, tune };
  return { version: 1, title: song.title ?? name, file, verses, warnings: song.warnings, settings: { ...DEFAULTS } };
}

/**
 * @param {string} lyrics
 * @returns {Work}
 */
export function openLyrics(lyrics) {
  const stanzas = lyrics.trim().split(/\n\s*\n/);
  const verses = stanzas.map((stanza) => ({ name: "", lines: stanza.split("\n").map((text) => fresh({ text: text.trim() })) }));
  return { version: 1, title: "Lyrics", verses, warnings: [], settings: { ...DEFAULTS } };
}

/**
 * @param {Work} work
 * @returns {Line[]}
 */
export function allLines(work) {
  return work.verses.flatMap((verse) => verse.lines);
}

/**
 * The lines with the same English and length as this one, itself included: a chorus, or other choir parts.
 * @param {Work} work
 * @param {Line} line
 * @returns {Line[]}
 */
export function twinsOf(work, line) {
  const key = (/** @type {Line} */ other) => `${other.melody?.length} ${other.text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "")}`;
  const own = key(line);
  return allLines(work).filter((other) => other.melody?.length === line.melody?.length && key(other) === own);
}

/**
 * @param {Work} work
 * @returns {Record<string, string>}
 */
function glossaryOf(work) {
  const entries = work.settings.glossary.split(/[,;，；]/).filter((entry) => entry.trim());
  const terms = entries.map((entry) => entry.split(/[=＝]/).map((side) => side.trim()));
  if (terms.some((term) => term.length !== 2)) throw new Error("Write each glossary entry as Grace = 格蕾丝, with commas between them.");
  return Object.fromEntries(terms);
}

/**
 * @param {Line} line
 * @param {(index: number) => boolean} isLocked
 * @returns {object}
 */
function request(line, isLocked) {
  const syllables = line.current?.scores.length_error === 0 ? line.current.syllables : [];
  const locked = syllables.map((syllable, index) => (isLocked(index) && syllable.pinyin ? syllable.text : "_")).join("");
  return { text: line.text, melody: line.melody, ...(/[^_]/.test(locked) && { locked }) };
}

/**
 * Gives each line the same words, scored against its own melody.
 * @param {Work} work
 * @param {Line[]} lines
 * @param {string} translation
 * @returns {Promise<Answer[]>}
 */
export async function score(work, lines, translation) {
  // Pasted lyrics have no tune, only a length.
  const silent = (/** @type {Line} */ line) => {
    const length = line.current ? line.current.syllables.length - line.current.scores.length_error : translation.length;
    return Array.from({ length }, () => ({ pitches: [60], durations: [1], pitched: false }));
  };
  return postLines("score", { glossary: glossaryOf(work), lines: lines.map((line) => ({ translation, melody: line.melody ?? silent(line) })) });
}

/**
 * Translates the lines that `wanted` picks, except those that the user has edited.
 * @param {Work} work
 * @param {(line: Line) => boolean} wanted
 * @param {(changed: Line[], done: number, total: number) => boolean} advanced told of each portion; false stops
 * @returns {Promise<void>}
 */
export async function translate(work, wanted, advanced) {
  const { preset, rhyme, script } = work.settings;
  const isEnglish = (/** @type {Line} */ line) => line.english !== false;
  const waiting = new Set(allLines(work).filter((line) => isEnglish(line) && !line.edited && wanted(line)));
  const total = waiting.size;
  const portions = work.verses.flatMap(({ lines }) => {
    return Array.from({ length: Math.ceil(lines.length / PORTION) }, (_, index) => lines.slice(index * PORTION, (index + 1) * PORTION).filter(isEnglish));
  });
  for (const portion of portions) {
    if (!portion.some((line) => waiting.has(line))) continue;
    // Settled lines go along, locked, only so that the others can rhyme with them.
    const sent = portion.filter((line) => waiting.has(line) || rhyme !== "off");
    const isSettled = (/** @type {Line} */ line) => !waiting.has(line);
    const lines = sent.map((line) => request(line, (index) => line.locks.includes(index) || (isSettled(line) && index + 1 === line.current?.syllables.length)));
    const options = { preset, rhyme, script, glossary: glossaryOf(work) };
    const answers = await postLines("translate", { ...options, lines });
    /** @type {Line[]} */
    const changed = [];
    for (const [index, { alternatives: _, warnings, ...current }] of answers.entries()) {
      const line = sent[index];
      if (!waiting.has(line)) continue;
      const twins = twinsOf(work, line).filter((twin) => twin === line || (waiting.has(twin) && !twin.locks.length && !line.locks.length));
      const scored = twins.length > 1 ? await score(work, twins, current.translation) : [current];
      if (!advanced([], total - waiting.size, total)) return;
      twins.forEach((twin, at) => {
        waiting.delete(twin);
        // The user may have typed while this was on its way.
        if (!twin.edited) changed.push(Object.assign(twin, { current: scored[at], warnings, choices: [] }));
      });
    }
    if (!advanced(changed, total - waiting.size, total)) return;
  }
}

/**
 * Other words for a line, around its locks and on its rhyme.
 * @param {Work} work
 * @param {Line} line
 * @returns {Promise<Rendering[]>}
 */
export async function choicesFor(work, line) {
  const { preset, rhyme, script } = work.settings;
  const lines = work.verses.find((verse) => verse.lines.includes(line))?.lines ?? [];
  const at = lines.indexOf(line);
  const keepsRhyme = rhyme !== "off" && !line.locks.includes((line.current?.syllables.length ?? 0) - 1);
  const partner = lines.slice(Math.max(0, at - 3), at + 4).find((other) => keepsRhyme && other !== line && other.current?.rhyme && other.current.rhyme === line.current?.rhyme);
  const asked = { ...request(line, (index) => line.locks.includes(index)), rhymes_with: partner?.current?.translation };
  const [answer] = await postLines("translate", { preset, script, glossary: glossaryOf(work), alternatives: CHOICES, lines: [asked] });
  return [answer, ...answer.alternatives].filter((choice) => choice.translation !== line.current?.translation).slice(0, CHOICES);
}

/**
 * Gives its English to each rendering that lacks it, whether the service wrote it or the user did.
 * @param {Rendering[]} renderings
 * @returns {Promise<void>}
 */
export async function gloss(renderings) {
  const waiting = renderings.filter((rendering) => rendering.gloss === undefined);
  for (let at = 0; at < waiting.length; at += PORTION) {
    const portion = waiting.slice(at, at + PORTION);
    const answers = await postLines("translate", { source: "zh", gloss: true, lines: portion.map(({ translation }) => ({ text: translation })) });
    portion.forEach((rendering, index) => (rendering.gloss = answers[index].translation));
  }
}

/**
 * @param {Work} work
 * @param {{format: string, pinyin: boolean, keep_original: boolean}} layout
 * @returns {Promise<{name: string, blob: Blob, warnings: string[]}>}
 */
export async function finishedFile(work, { format, pinyin, keep_original }) {
  if (!work.file) {
    const rows = (/** @type {Line} */ { current, text }) => [current?.translation, pinyin && current?.syllables.map((s) => s.pinyin).join(" "), keep_original && text];
    const sheet = work.verses.map((verse) => verse.lines.flatMap(rows).filter(Boolean).join("\n")).join("\n\n");
    return { name: "lyrics.zh.txt", blob: new Blob([`${sheet}\n`], { type: "text/plain;charset=utf-8" }), warnings: [] };
  }
  const { name, bytes, tune } = work.file;
  const form = new FormData();
  form.set("file", new Blob([bytes]));
  form.set("lines", JSON.stringify(allLines(work).map((line) => line.current?.translation ?? "")));
  const kept = Object.entries(glossaryOf(work)).filter(([term, wording]) => term === wording);
  const query = { pinyin: `${pinyin}`, keep_original: `${keep_original}`, glossary: JSON.stringify(Object.fromEntries(kept)), ...(format && { format }), ...(tune && { tune }) };
  const response = await post(`songs/write?${new URLSearchParams(query)}`, form);
  const [, stem, extension] = /^(.*?)(\.[^.]*)?$/s.exec(name) ?? [];
  const suggested = /\.\w+(?="$)/.exec(response.headers.get("Content-Disposition") ?? "")?.[0];
  const warnings = JSON.parse(response.headers.get("Cantabile-Warnings") ?? "[]");
  return { name: `${stem}.zh${format ? suggested : (extension ?? suggested)}`, blob: await response.blob(), warnings };
}
