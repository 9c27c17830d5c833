// Calls the plugin that serves this page.

const token = new URLSearchParams(location.search).get("token") ?? "";

/** The plugin has answered, and the message is its reason. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * Throws an Error whose message is meant for the user.
 * @param {string} path
 * @param {Record<string, string>} query
 * @param {RequestInit} request
 */
async function call(path, query, request) {
  const response = await fetch(
    `/api/${path}?${new URLSearchParams({ ...query, token })}`,
    request,
  ).catch((error) => {
    throw new Error(
      error.name === "TimeoutError"
        ? "No answer has come in time."
        : "The plugin does not answer. Has kubectl deploy dashboard been ended?",
    );
  });
  if (!response.ok) throw new Refusal(response.status, await response.text());
  return response.json();
}

/** @param {number} seconds */
const within = (seconds) => ({ signal: AbortSignal.timeout(seconds * 1000) });

/** @returns {Promise<Settings>} */
export const readSettings = () => call("settings", {}, within(10));

/** @type {(after: number) => Promise<Changes>} */
export const readChanges = (after) => call("changes", { after: String(after) }, within(10));

/** @type {(namespace: string, name: string, left: AbortSignal) => Promise<Release>} */
export const readRelease = (namespace, name, left) =>
  call("release", { namespace, name }, { signal: AbortSignal.any([left, within(20).signal]) });

/** @type {(namespace: string, order: Order) => Promise<Receipt>} */
export const sendOrder = (namespace, order) =>
  call("command", { namespace }, { method: "POST", body: JSON.stringify(order) });

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));
