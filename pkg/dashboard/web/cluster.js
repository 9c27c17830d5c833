// What the page knows of the cluster, and how it keeps that current.

import { messageOf, readChanges, readRelease, readSettings } from "./api.js";

// A route, a ConfigMap or an Event changes a release's page without changing its item.
const quietReadPeriodMs = 5000;

export class Cluster {
  /** @type {Settings | undefined} */
  settings;
  /** @type {Map<string, Item>} By "namespace/name". */
  items = new Map();
  isFilled = false;
  /** @type {{title: string, cause: string, since: number} | undefined} */
  trouble;
  #latest = 0;

  async refresh() {
    try {
      this.settings ??= await readSettings();
      const { status, items } = await readChanges(this.#latest);
      if (status.whole) this.items.clear();
      for (const key of status.gone) this.items.delete(key);
      for (const { explanation, ageMs } of items)
        this.items.set(`${explanation.namespace}/${explanation.name}`, {
          explanation,
          at: Date.now() - ageMs,
        });
      this.#latest = status.latest;
      this.isFilled = status.filled;
      this.#noteTrouble("The cluster cannot be reached", status.trouble);
    } catch (error) {
      this.#noteTrouble("This page has lost its connection", messageOf(error));
    }
  }

  /** The clocks on the page stop while it is out of date. */
  now() {
    return this.trouble?.since ?? Date.now();
  }

  /**
   * @param {string} title
   * @param {string} cause
   */
  #noteTrouble(title, cause) {
    this.trouble = cause ? { title, cause, since: this.now() } : undefined;
  }
}

/** The one release whose page is open. */
export class OpenRelease {
  /** @type {Release | undefined} */
  release;
  at = 0;
  failure = "";
  /** @type {Receipt | undefined} The outcome of the user's latest command. */
  receipt;
  /** @type {Item | undefined} */
  #itemWhenRead;
  #due = 0;
  #isReading = false;

  /**
   * @param {string} namespace
   * @param {string} name
   */
  constructor(namespace, name) {
    this.namespace = namespace;
    this.name = name;
  }

  /**
   * Returns whether it has tried to read.
   * @param {Cluster} cluster
   */
  async refreshIfDue(cluster) {
    const item = cluster.items.get(`${this.namespace}/${this.name}`);
    if (this.#isReading || (item === this.#itemWhenRead && Date.now() < this.#due)) return false;
    this.#isReading = true;
    this.#itemWhenRead = item;
    try {
      this.release = await readRelease(this.namespace, this.name);
      this.at = Date.now();
      this.failure = "";
    } catch (error) {
      this.failure = messageOf(error);
    }
    this.#due = Date.now() + quietReadPeriodMs;
    this.#isReading = false;
    return true;
  }
}
