// The second view: spoken Chinese and subtitles into English, with the restored pronouns marked.

import { post } from "./api.js";
import { byId, make, offer } from "./dom.js";
import { attempt, onSubmit } from "./notices.js";

const PORTION = 64;
/** More than the service reads by default. */
const CONTEXT = 8;

const [turns, message, saver] = ["turns", "turns-message", "save-subtitles"].map((id) => byId(id, HTMLElement));
const progress = byId("turns-progress", HTMLProgressElement);
const bilingual = byId("bilingual", HTMLInputElement);

/** Counts translations, so that a newer one stops an older. */
let runs = 0;

/**
 * @param {Turn} turn
 * @returns {HTMLElement}
 */
function row({ text, translation, restored, warnings }) {
  const english = translation.split(/(\p{L}+)/u).map((word) => (restored.includes(word) ? make("mark", { title: "Not said in the Chinese" }, word) : word));
  return make("li", {}, make("span", { lang: "zh" }, text), make("span", { className: "english" }, ...english, ...warnings.map((warning) => make("small", {}, warning))));
}

/**
 * @param {(isCurrent: () => boolean) => Promise<void>} translate
 * @returns {Promise<void>}
 */
async function showing(translate) {
  const run = ++runs;
  turns.replaceChildren();
  progress.removeAttribute("value");
  [progress.hidden, saver.hidden, bilingual.onchange, message.textContent] = [false, true, null, "Translating…"];
  try {
    await translate(() => run === runs);
  } finally {
    if (run === runs) [progress.hidden, message.textContent] = [true, turns.querySelector("mark") ? "Underlined pronouns are not said in the Chinese. Check them." : ""];
  }
}

/**
 * @param {File} file
 * @returns {Promise<void>}
 */
export function openSubtitles(file) {
  return showing(async (isCurrent) => {
    /** @type {{lines: Turn[], file: string}} */
    const answer = await (await post(`subtitles/translate?format=json&bilingual=${bilingual.checked}`, await file.arrayBuffer())).json();
    if (!isCurrent()) return;
    answer.lines.forEach((turn) => turns.append(row(turn)));
    saver.hidden = false;
    saver.onclick = () => offer(new Blob([answer.file]), file.name.replace(/(\.[^.]*)?$/, ".en$1"));
    bilingual.onchange = () => attempt(() => openSubtitles(file));
  });
}

onSubmit(byId("talk-form", HTMLFormElement), () =>
  showing(async (isCurrent) => {
    const said = byId("talk", HTMLTextAreaElement).value.split("\n").filter((text) => text.trim());
    for (let at = 0; at < said.length; at += PORTION) {
      const request = { source: "zh", context: said.slice(Math.max(0, at - CONTEXT), at), lines: said.slice(at, at + PORTION).map((text) => ({ text })) };
      /** @type {{lines: Turn[]}} */
      const answer = await (await post("translate", JSON.stringify(request))).json();
      if (!isCurrent()) return;
      turns.append(...answer.lines.map(row));
      [progress.max, progress.value] = [said.length, at + PORTION];
    }
  }),
);

byId("talk-example", HTMLElement).onclick = () => {
  byId("talk", HTMLTextAreaElement).value = ["你姐姐呢", "去上班了", "说什么时候回来了吗", "不知道 给她打个电话吧"].join("\n");
  byId("talk-form", HTMLFormElement).requestSubmit();
};
