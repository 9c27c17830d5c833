// What the page knows of the cluster, and how it keeps that current.

import { messageOf, readChanges, readRelease, readSettings, Refusal } from "./api.js";

// A route, a ConfigMap or an Event changes a release's page without changing its item.
const quietReadPeriodMs = 5000;
const leastReadPeriodMs = 1000;
const slowReadMs = 3000;
const receiptShownMs = 15_000;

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
      this.#noteTrouble("This page has lost the cluster", status.trouble, status.troubleMs);
    } catch (error) {
      this.#noteTrouble("This page has lost its connection", messageOf(error), 0);
    }
  }

  /** The clocks on the page stop while it is out of date. */
  now() {
    return this.trouble?.since ?? Date.now();
  }

  /**
   * @param {string} title
   * @param {string} cause
   * @param {number} ageMs
   */
  #noteTrouble(title, cause, ageMs) {
    this.trouble = cause
      ? { title, cause, since: this.trouble?.since ?? Date.now() - ageMs }
      : undefined;
  }
}

/** The one release whose page is open. */
export class OpenRelease {
  /** @type {Release | undefined} */
  release;
  at = 0;
  failure = "";
  isMissing = false;
  /** @type {{receipt: Receipt, at: number} | undefined} */
  #outcome;
  /** @type {Item | undefined} */
  #itemWhenRead;
  #readBegan = 0;
  #isReading = false;
  // A browser has few connections, and a command must not wait for the reads of pages that were left.
  #left = new AbortController();

  /**
   * @param {string} namespace
   * @param {string} name
   */
  constructor(namespace, name) {
    this.namespace = namespace;
    this.name = name;
  }

  leave() {
    this.#left.abort();
  }

  /** @param {Receipt} receipt */
  noteReceipt(receipt) {
    this.#outcome = { receipt, at: Date.now() };
  }

  /** The outcome of the user's command, while that is recent. */
  receipt() {
    return this.#outcome && Date.now() - this.#outcome.at < receiptShownMs
      ? this.#outcome.receipt
      : undefined;
  }

  isOutOfDate() {
    return (
      this.release !== undefined &&
      (this.failure !== "" || (this.#isReading && Date.now() - this.#readBegan > slowReadMs))
    );
  }

  /**
   * Returns whether it has tried to read.
   * @param {Cluster} cluster
   */
  async refreshIfDue(cluster) {
    const item = cluster.items.get(`${this.namespace}/${this.name}`);
    const period = item === this.#itemWhenRead ? quietReadPeriodMs : leastReadPeriodMs;
    if (
      this.#isReading ||
      Date.now() - this.#readBegan < period ||
      (document.hidden && this.release)
    )
      return false;
    this.#isReading = true;
    this.#readBegan = Date.now();
    this.#itemWhenRead = item;
    try {
      this.release = await readRelease(this.namespace, this.name, this.#left.signal);
      this.at = Date.now();
      this.failure = "";
    } catch (error) {
      this.failure = messageOf(error);
      this.isMissing = error instanceof Refusal && error.status === 404;
      if (this.isMissing) this.release = undefined;
    }
    this.#isReading = false;
    return true;
  }
}
