// Carries all the watches of an origin's tabs, for one server and key, on one stream.
//
// Each visible tab announces its watches on a BroadcastChannel. The oldest is the leader: it streams
// them all, and passes their events on. When it is hidden, closed or silent, the next takes over.
// A hidden tab wants nothing, and catches up when it is shown.
import { stream } from "./stream.js";

/** @import { Server, WatchEvent } from "./stream.js" */
/** @typedef {(event: WatchEvent) => void} Listener */
/** @typedef {{tab: string, leader: string, watches: string[]}} Announcement */
/** @typedef {{tab: string, watch: string, event: WatchEvent}} Relay */

const ANNOUNCE_MS = 1500;
const MAX_ABSENCE_MS = 5000;

/** Time for a page's other charts to be added, and for other tabs to answer. */
const SETTLE_MS = 30;

/** They sort by age. */
const newTabId = () => `${Date.now()} ${Math.random()}`;

export class Switchboard {
  #server;
  #channel;
  #closing = new AbortController();
  #tab = newTabId();
  #leader = "";
  /** @type {Map<string, Set<Listener>>} by watch */
  #listeners = new Map();
  /** @type {Map<string, WatchEvent>} what each watch's listeners last had */
  #delivered = new Map();
  /** @type {Map<string, Announcement & {heardAt: number}>} the other tabs that want anything */
  #peers = new Map();
  /** @type {{watches: string, ending: AbortController, latest: Map<string, WatchEvent>} | undefined} */
  #stream;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #review;
  #isAway = false;

  /** @param {Server} server */
  constructor(server) {
    this.#server = server;
    // With the key in its name, only a tab that has the key hears the answers.
    this.#channel = new BroadcastChannel(`tensord ${server.root} ${server.key}`);
    this.#channel.onmessage = ({ data }) => (data.event ? this.#take(data) : this.#meet(data));
    const { signal } = this.#closing;
    const ticks = setInterval(() => this.#update(), ANNOUNCE_MS);
    signal.addEventListener("abort", () => clearInterval(ticks));
    for (const type of ["visibilitychange", "pagehide", "pageshow"])
      addEventListener(type, () => this.#setAway(document.hidden || type === "pagehide"), {
        signal,
      });
    this.#isAway = document.hidden;
  }

  get isIdle() {
    return this.#listeners.size === 0;
  }

  /** @type {(watch: string, listener: Listener) => void} */
  add(watch, listener) {
    this.#listeners.set(watch, (this.#listeners.get(watch) ?? new Set()).add(listener));
    const event = this.#delivered.get(watch) ?? this.#stream?.latest.get(watch);
    if (event) listener(event);
    if (event) this.#delivered.set(watch, event);
    this.#update();
  }

  /** @type {(watch: string, listener: Listener) => void} */
  remove(watch, listener) {
    const listeners = this.#listeners.get(watch);
    listeners?.delete(listener);
    if (listeners?.size) return;
    this.#listeners.delete(watch);
    this.#delivered.delete(watch);
    this.#update();
  }

  /** For one that is idle. */
  close() {
    clearTimeout(this.#review);
    this.#stream?.ending.abort();
    this.#closing.abort();
    this.#channel.close();
  }

  /** @param {boolean} isAway */
  #setAway(isAway) {
    if (this.#isAway === isAway) return;
    this.#isAway = isAway;
    if (!isAway) this.#tab = newTabId(); // so that the present leader stays
    if (isAway) this.#chooseStream(); // now, since a hidden tab's timers are slow
    this.#update();
  }

  #wanted() {
    return this.#isAway ? [] : [...this.#listeners.keys()];
  }

  #announce() {
    this.#channel.postMessage({ tab: this.#tab, leader: this.#leader, watches: this.#wanted() });
  }

  #update() {
    this.#announce();
    this.#reviewSoon();
  }

  #reviewSoon() {
    this.#review ??= setTimeout(() => {
      this.#review = undefined;
      this.#chooseStream();
    }, SETTLE_MS);
  }

  /** @param {Announcement} announcement */
  #meet(announcement) {
    const { tab, leader, watches } = announcement;
    const before = this.#peers.get(tab);
    if (watches.length) this.#peers.set(tab, { ...announcement, heardAt: Date.now() });
    else this.#peers.delete(tab);
    if (watches.length && !before) this.#announce();
    // A tab heeds only its leader, so one that has just chosen this tab has missed everything.
    const served = before?.leader === this.#tab ? before.watches : [];
    for (const watch of leader === this.#tab ? watches : []) {
      const event = !served.includes(watch) && this.#stream?.latest.get(watch);
      if (event) this.#relay(watch, { ...event, mayRepeat: true });
    }
    this.#reviewSoon();
  }

  /** Elects the leader, and opens, changes or closes this tab's stream to suit. */
  #chooseStream() {
    for (const [tab, { heardAt }] of this.#peers)
      if (Date.now() - heardAt > MAX_ABSENCE_MS) this.#peers.delete(tab);
    const tabs = [...this.#peers.keys(), ...(this.#wanted().length ? [this.#tab] : [])];
    if (this.#leader !== (this.#leader = tabs.sort()[0] ?? "")) this.#announce();

    const all = [this.#wanted(), ...[...this.#peers.values()].map(({ watches }) => watches)];
    const watches = this.#leader === this.#tab ? [...new Set(all.flat())].sort() : [];
    if (watches.join() === (this.#stream?.watches ?? "")) return;
    this.#stream?.ending.abort();
    this.#stream = undefined;
    if (watches.length === 0) return;
    const [ending, latest] = [new AbortController(), new Map()];
    this.#stream = { watches: watches.join(), ending, latest };
    stream(this.#server, watches, ending.signal, (watch, event) => {
      latest.set(watch, event);
      this.#relay(watch, event);
      this.#take({ tab: this.#tab, watch, event });
    });
  }

  /** @type {(watch: string, event: WatchEvent) => void} */
  #relay(watch, event) {
    if ([...this.#peers.values()].some(({ watches }) => watches.includes(watch)))
      this.#channel.postMessage({ tab: this.#tab, watch, event });
  }

  /** @param {Relay} relay */
  #take({ tab, watch, event }) {
    const listeners = this.#listeners.get(watch);
    const isRepeat = event.mayRepeat && event.data === this.#delivered.get(watch)?.data;
    if (tab !== this.#leader || !listeners || isRepeat) return;
    this.#delivered.set(watch, event);
    for (const listener of listeners) listener(event);
  }
}
