// Wires the page: opening a song, its settings, and the download.

import { keyPrompt } from "./api.js";
import { Card } from "./card.js";
import { byId, listItems, make } from "./dom.js";
import { load, save } from "./store.js";
import { allLines, finishedFile, openFile, openLyrics, translate } from "./work.js";

const [start, editor, error, message, close] = ["start", "editor", "error", "message", "close"].map((id) => byId(id, HTMLElement));
const [settings, download, keyForm, tuneForm, pasteForm] = ["settings", "download", "key-form", "tune-form", "paste-form"].map((id) => byId(id, HTMLFormElement));
const progress = byId("progress", HTMLProgressElement);

/** @type {Work | undefined} */
let work;
/** @type {Map<Line, Card>} */
const cards = new Map();
/** Counts translations, so that a newer one stops an older. */
let runs = 0;

/**
 * @param {() => Promise<void>} action
 * @returns {Promise<void>}
 */
async function attempt(action) {
  error.hidden = true;
  await action().catch(report);
}

/** @param {unknown} cause */
function report(cause) {
  error.textContent = cause instanceof Error ? cause.message : String(cause);
  error.hidden = false;
}

/** @param {Line[]} lines */
function changed(lines) {
  lines.forEach((line) => cards.get(line)?.draw());
  if (work && lines.length) save(work).catch(report);
}

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} action
 */
function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    void attempt(action);
  };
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

/** @type {Promise<string> | undefined} */
let askedForKey;
keyPrompt.ask = () => {
  const key = byId("key", HTMLInputElement);
  keyForm.hidden = false;
  key.focus();
  if (key.value) report("That key was not accepted.");
  return (askedForKey ??= new Promise((resolve) => {
    onSubmit(keyForm, async () => {
      [keyForm.hidden, askedForKey] = [true, undefined];
      resolve(key.value.trim());
    });
  }));
};

const chooser = byId("file", HTMLInputElement);
chooser.onchange = () => {
  const file = chooser.files?.[0];
  chooser.value = "";
  if (file) void attempt(() => open(file));
};
document.ondragover = (event) => event.preventDefault();
document.ondrop = (event) => {
  const file = event.dataTransfer?.files[0];
  if (!file) return;
  event.preventDefault();
  void attempt(() => open(file));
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

onSubmit(download, async () => {
  if (!work) return;
  const layout = { format: download.format.value, pinyin: download.pinyin.checked, keep_original: download.keep_original.checked };
  const { name, blob, warnings } = await finishedFile(work, layout);
  const link = make("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
  message.textContent = [`Saved ${name}.`, ...warnings.filter((warning) => !work?.warnings.includes(warning))].join(" ");
});

start.hidden = false;
void attempt(async () => {
  const saved = await load();
  if (saved) await show(saved);
});
