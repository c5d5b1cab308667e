// Calls the service, and turns its errors into sentences.

const KEY = "cantabile-key";
const MOST_RETRIES = 5;

/** @type {{ask: () => Promise<string>}} */
export const keyPrompt = { ask: () => Promise.reject(new Error("This service needs an API key.")) };

/**
 * @param {string} path
 * @param {BodyInit} body
 * @returns {Promise<Response>}
 */
export async function post(path, body) {
  for (let retries = 0; ; ) {
    // The key lasts only as long as the tab.
    const key = sessionStorage.getItem(KEY);
    const response = await fetch(path, { method: "POST", body, headers: key ? { Authorization: `Bearer ${key}` } : {} }).catch(() => {
      throw new Error("The service cannot be reached. Your work is kept; try again when it is back.");
    });
    if (response.ok) return response;
    if (response.status === 401) {
      sessionStorage.setItem(KEY, await keyPrompt.ask());
    } else if (response.status === 429 && retries++ < MOST_RETRIES) {
      await new Promise((resume) => setTimeout(resume, 1000 * Number(response.headers.get("Retry-After") ?? 1)));
    } else {
      /** @type {string} */
      const message = await response.json().then((answer) => answer.error.message).catch(() => `the service answered ${response.status}`);
      throw new Error(`${message.charAt(0).toUpperCase()}${message.slice(1)}.`);
    }
  }
}

/**
 * @param {"translate" | "score"} path
 * @param {object} request
 * @returns {Promise<Answer[]>}
 */
export async function postLines(path, request) {
  return (await (await post(path, JSON.stringify(request))).json()).lines;
}
