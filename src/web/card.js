// One line's card, and what its controls do.

import { listItems, make } from "./dom.js";
import { misfitsOf, summary } from "./explain.js";
import { play } from "./player.js";
import { syllableButtons } from "./syllables.js";
import { choicesFor, score, translate, twinsOf } from "./work.js";

/**
 * @typedef {object} Page
 * @property {Work} work
 * @property {(lines: Line[]) => void} changed redraws and saves
 * @property {(action: () => Promise<void>) => Promise<void>} attempt shows any error
 */

export class Card {
  #edits = 0;
  /** @type {(() => void) | undefined} */
  #stop;

  /**
   * @param {Line} line
   * @param {Page} page
   */
  constructor(line, page) {
    this.line = line;
    this.page = page;
    this.tags = make("span", { className: "heading" });
    this.syllables = make("div", { className: "syllables" });
    this.gloss = make("p", { className: "gloss" });
    this.words = make("input", { className: "words", lang: "zh", autocomplete: "off", ariaLabel: `Mandarin for: ${line.text}` });
    this.player = make("button", { type: "button", className: "quiet play", hidden: !line.melody, onclick: () => this.#togglePlay() }, "▶ Play");
    const more = make("button", { type: "button", className: "quiet more", onclick: () => page.attempt(() => this.#offerChoices()) }, "Other words");
    this.reset = make("button", { type: "button", className: "quiet reset", onclick: () => page.attempt(() => this.#discardEdit()) }, "Discard my edit");
    this.choices = make("div", { className: "choices" });
    this.warnings = make("ul", { className: "problems" });
    this.verdict = make("summary", {});
    this.reasons = make("ul", { className: "problems" });
    this.details = make("details", {}, this.verdict, this.reasons);
    this.element = make(
      "article",
      { className: "line" },
      make("div", { className: "heading" }, make("p", { className: "english" }, line.text), this.tags),
      this.syllables,
      this.gloss,
      make("div", { className: "actions", hidden: line.english === false }, this.words, this.player, more, this.reset),
      this.choices,
      this.warnings,
      this.details,
    );
    // While an input method is composing, the box holds pinyin letters and no words yet.
    const typed = () => page.attempt(() => this.#choose(this.words.value));
    this.words.addEventListener("input", (event) => (event instanceof InputEvent && event.isComposing) || typed());
    this.words.addEventListener("compositionend", typed);
    this.draw();
  }

  /** Apart from the rest, since they arrive later and must not take the focus from a button. */
  drawGlosses() {
    this.gloss.textContent = this.line.current?.gloss ?? "";
    this.choices.querySelectorAll(".gloss").forEach((gloss, index) => (gloss.textContent = this.line.choices[index].gloss ?? ""));
  }

  draw() {
    const { current, edited, english, choices, warnings } = this.line;
    const tags = [english === false && "not English: left as it is", edited && "yours", this.page.work.settings.rhyme !== "off" && current?.rhyme && `rhyme ${current.rhyme}`];
    this.tags.replaceChildren(...tags.flatMap((tag) => (tag ? [make("span", { className: "tag" }, tag)] : [])));
    const buttons = syllableButtons(this.line);
    buttons.forEach((button, index) => button.addEventListener("click", () => this.#toggleLock(index)));
    this.syllables.replaceChildren(...buttons);
    if (document.activeElement !== this.words || !edited) this.words.value = current?.translation ?? "";
    this.reset.hidden = !edited;
    this.choices.replaceChildren(...choices.map((choice) => this.#choiceButton(choice)));
    this.drawGlosses();
    this.warnings.replaceChildren(...listItems(warnings));
    const reasons = current?.syllables.flatMap((_, index) => misfitsOf(current.syllables, index)) ?? [];
    this.reasons.replaceChildren(...listItems(reasons));
    this.verdict.textContent = current ? `${summary(current)}: why` : "";
    this.details.hidden = !reasons.length;
  }

  /**
   * @param {Rendering} choice
   * @returns {HTMLElement}
   */
  #choiceButton(choice) {
    const onclick = () => this.page.attempt(() => this.#choose(choice.translation)).then(() => this.words.focus({ preventScroll: true }));
    return make("button", { type: "button", onclick }, make("span", { lang: "zh" }, choice.translation), make("small", {}, this.line.melody ? summary(choice) : ""), make("div", { className: "gloss" }));
  }

  /** @param {number} index */
  #toggleLock(index) {
    const { locks } = this.line;
    this.line.locks = locks.includes(index) ? locks.filter((lock) => lock !== index) : [...locks, index];
    this.page.changed([this.line]);
    this.syllables.querySelectorAll("button")[index].focus();
  }

  #togglePlay() {
    if (this.#stop) return this.#stop();
    this.#stop = play(this.line.melody ?? [], (sounding) => {
      [...this.syllables.children].forEach((button, index) => button.classList.toggle("lit", index === sounding));
      this.player.textContent = sounding < 0 ? "▶ Play" : "■ Stop";
      if (sounding < 0) this.#stop = undefined;
    });
  }

  /**
   * Repeats of the line follow it, unless the user has given them other words or locks.
   * @param {string} translation
   */
  async #choose(translation) {
    const { line, page } = this;
    const edit = ++this.#edits;
    const follows = (/** @type {Line} */ twin) => twin.current?.translation === line.current?.translation && !twin.locks.length;
    const twins = twinsOf(page.work, line).filter((twin) => twin === line || follows(twin));
    twins.forEach((twin) => (twin.edited = true));
    const answers = await score(page.work, twins, translation);
    if (edit !== this.#edits) return;
    line.locks = line.locks.filter((index) => answers[twins.indexOf(line)].syllables[index]?.text === line.current?.syllables[index]?.text);
    twins.forEach((twin, index) => Object.assign(twin, { current: answers[index], warnings: answers[index].warnings, choices: [] }));
    page.changed(twins);
  }

  async #offerChoices() {
    this.line.choices = await choicesFor(this.page.work, this.line);
    if (!this.line.choices.length) throw new Error("There are no other words to offer. Unlock a character, and ask again.");
    this.page.changed([this.line]);
  }

  async #discardEdit() {
    const { line, page } = this;
    const twins = twinsOf(page.work, line).filter((twin) => twin.current?.translation === line.current?.translation);
    twins.forEach((twin) => (twin.edited = false));
    await translate(page.work, (other) => twins.includes(other), (changed) => (page.changed(changed), true));
    this.words.focus({ preventScroll: true });
  }
}
