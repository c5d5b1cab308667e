// What both views share: errors in words, and the prompt for an API key.

import { keyPrompt } from "./api.js";
import { byId } from "./dom.js";

const error = byId("error", HTMLElement);
const keyForm = byId("key-form", HTMLFormElement);

/**
 * @param {() => Promise<void>} action
 * @returns {Promise<void>}
 */
export async function attempt(action) {
  error.hidden = true;
  await action().catch(report);
}

/** @param {unknown} cause */
export function report(cause) {
  error.textContent = cause instanceof Error ? cause.message : String(cause);
  error.hidden = false;
}

/**
 * @param {HTMLFormElement} form
 * @param {() => Promise<void>} action
 */
export function onSubmit(form, action) {
  form.onsubmit = (event) => {
    event.preventDefault();
    void attempt(action);
  };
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
