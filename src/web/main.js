// Wires the page: its two views, opening a song, its settings, and the download.

import { Card } from "./card.js";
import { openSubtitles } from "./dialogue.js";
import { byId, listItems, make, offer } from "./dom.js";
import { attempt, onSubmit, report } from "./notices.js";
import { load, save } from "./store.js";
import { allLines, finishedFile, gloss, openFile, openLyrics, translate } from "./work.js";

const [start, editor, message, close] = ["start", "editor", "message", "close"].map((id) => byId(id, HTMLElement));
const [settings, download, tuneForm, pasteForm] = ["settings", "download", "tune-form", "paste-form"].map((id) => byId(id, HTMLFormElement));
const progress = byId("progress", HTMLProgressElement);
const glossing = byId("gloss", HTMLInputElement);

/** @type {Work | undefined} */
let work;
/** @type {Map<Line, Card>} */
const cards = new Map();
/** Counts translations, so that a newer one stops an older. */
let runs = 0;

/**
 * @param {Line[]} lines
 * @returns {Promise<void>}
 */
async function addGlosses(lines) {
  await gloss(lines.flatMap((line) => [line.current ?? [], line.choices].flat()));
  lines.forEach((line) => cards.get(line)?.drawGlosses());
}

/** @param {Line[]} lines */
function changed(lines) {
  lines.forEach((line) => cards.get(line)?.draw());
  if (glossing.checked) void attempt(() => addGlosses(lines));
  if (work && lines.length) save(work).catch(report);
}

/**
 * @param {(line: Line) => boolean} wanted
 * @returns {Promise<void>}
 */
async function translateSong(wanted) {
  if (!work) return;
  const run = ++runs;
  const kept = allLines(work).filter((line) => line.edited).length;
  progress.hidden = false;
  progress.removeAttribute("value");
  message.textContent = "Translating…";
  try {
    await translate(work, wanted, (lines, done, total) => {
      changed(lines);
      if (run === runs) [progress.max, progress.value, message.textContent] = [total, done, `Translating: ${done} of ${total} lines`];
      return run === runs;
    });
  } finally {
    if (run === runs) [progress.hidden, message.textContent] = [true, kept ? `Your own words are kept on ${kept} ${kept > 1 ? "lines" : "line"}.` : ""];
  }
}

/**
 * @param {Work} opened
 * @returns {Promise<void>}
 */
async function show(opened) {
  work = opened;
  [start.hidden, tuneForm.hidden, editor.hidden, close.hidden] = [true, true, false, false];
  close.textContent = "Open another song";
  byId("title", HTMLElement).textContent = work.title;
  byId("warnings", HTMLElement).replaceChildren(...listItems(work.warnings));
  Object.entries(work.settings).forEach(([name, value]) => (settings[name].value = value));
  const formats = work.file ? [["", "The same as my file"], ["musicxml", "MusicXML"], ["ustx", "OpenUtau (USTX)"], ["text", "Lyric sheet"]] : [["", "Lyric sheet"]];
  download.format.replaceChildren(...formats.map(([value, name]) => new Option(name, value)));
  cards.clear();
  allLines(work).forEach((line) => cards.set(line, new Card(line, { work: opened, changed, attempt })));
  const verses = work.verses.map(({ name, lines }) => {
    return make("section", { className: "verse" }, make("h3", { hidden: !name }, name), ...lines.flatMap((line) => cards.get(line)?.element ?? []));
  });
  byId("verses", HTMLElement).replaceChildren(...verses);
  save(work).catch(report);
  if (glossing.checked) changed(allLines(work));
  await translateSong((line) => !line.current);
}

/**
 * @param {Work} opened
 * @returns {Promise<void>}
 */
async function replaceWork(opened) {
  const hasEdits = work && allLines(work).some((line) => line.edited || line.locks.length);
  if (!hasEdits || confirm(`Opening this song discards your edits to “${work?.title}”. Go on?`)) await show(opened);
}

/**
 * @param {File} file
 * @param {string} [tune]
 * @returns {Promise<void>}
 */
async function open(file, tune) {
  const opened = await openFile(file.name, await file.arrayBuffer(), tune).catch((cause) => {
    tuneForm.hidden = !cause.message.includes("`tune`");
    onSubmit(tuneForm, () => open(file, byId("tune", HTMLInputElement).value));
    throw cause;
  });
  await replaceWork(opened);
}

function showView() {
  const shown = location.hash === "#dialogue" ? "dialogue" : "songs";
  for (const view of ["songs", "dialogue"]) {
    byId(`${view}-view`, HTMLElement).hidden = view !== shown;
    byId(`${view}-link`, HTMLElement).ariaCurrent = view === shown ? "page" : null;
  }
}
window.onhashchange = showView;
showView();

/** @param {File} file */
function take(file) {
  if (/\.(srt|vtt)$/i.test(file.name)) location.hash = "dialogue";
  void attempt(() => (location.hash === "#dialogue" ? openSubtitles(file) : open(file)));
}
for (const chooser of ["file", "subtitles"].map((id) => byId(id, HTMLInputElement))) {
  chooser.onchange = () => {
    const file = chooser.files?.[0];
    chooser.value = "";
    if (file) take(file);
  };
}
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  take(file);
};
byId("example", HTMLElement).onclick = () => attempt(async () => open(new File([await (await fetch("web/twinkle.abc")).blob()], "twinkle.abc")));
onSubmit(pasteForm, () => replaceWork(openLyrics(byId("paste", HTMLTextAreaElement).value)));
close.onclick = () => {
  [start.hidden, editor.hidden] = [editor.hidden, start.hidden];
  close.textContent = editor.hidden ? "Back to my song" : "Open another song";
};

onSubmit(settings, async () => {});
settings.onchange = () =>
  attempt(async () => {
    if (work) Object.assign(work.settings, Object.fromEntries(new FormData(settings)));
    await translateSong(() => true);
  });

glossing.onchange = () => {
  editor.classList.toggle("glossed", glossing.checked);
  if (work) changed(allLines(work));
};

onSubmit(download, async () => {
  if (!work) return;
  const layout = { format: download.format.value, pinyin: download.pinyin.checked, keep_original: download.keep_original.checked };
  const { name, blob, warnings } = await finishedFile(work, layout);
  offer(blob, name);
  message.textContent = [`Saved ${name}.`, ...warnings.filter((warning) => !work?.warnings.includes(warning))].join(" ");
});

start.hidden = false;
void attempt(async () => {
  const saved = await load();
  if (saved) await show(saved);
});
