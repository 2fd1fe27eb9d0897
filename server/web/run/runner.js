// Run, Watch and Copy as code, with the card that shows what they give.
import { copyButton } from "../copy/copy-dialog.js";
import { createResults } from "../results.js";
import { fill } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { button, mainButton } from "../ui/widgets.js";
import { watchCallOf } from "../watch.js";

/** @import { Call, Problem } from "../client/api.js" */

/** A watch follows what is typed, after this much quiet. */
const SETTLING_MS = 300;

/** Of the result's card, which is enough to show that something has come. */
const MIN_VISIBLE_PX = 160;

/**
 * @typedef {object} Runnable
 * @property {AbortSignal} signal the page's
 * @property {HTMLElement} placeholder shown until there is a result
 * @property {() => Call} call for what the page shows now
 * @property {(problem?: Problem) => void} mark shows what a problem blames, or else clears that.
 *     It is never given a problem of a text that has since been edited.
 * @property {() => Promise<unknown>} [prepare] what must be done before the call is known
 * @property {(problem?: Problem) => void} [onOutcome]
 * @property {() => Call} [callToCopy] if there is a shorter one that does the same
 */

/** @param {Runnable} runnable */
export function createRunner(runnable) {
  const { signal, placeholder, call, mark, prepare, onOutcome, callToCopy = call } = runnable;
  /** @type {{body: Call["body"], isPending: boolean} | undefined} the last that was sent */
  let sent;
  let isWatching = false;
  let isAwaited = false;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let settling;
  /** @type {Problem | undefined} */
  let lastProblem;

  const results = createResults(placeholder, signal, (problem) => {
    mark(sent?.body === call().body ? problem : undefined);
    onOutcome?.((lastProblem = problem));
    if (isAwaited) requestAnimationFrame(reveal);
    isAwaited = false;
  });

  /** On a small screen the result lies below the fold. */
  function reveal() {
    const isOutOfSight =
      results.element.getBoundingClientRect().top > innerHeight - MIN_VISIBLE_PX;
    if (isOutOfSight) results.element.scrollIntoView({ block: "nearest" });
  }

  /** @param {boolean} isOn */
  function setWatching(isOn) {
    clearTimeout(settling);
    isWatching = isOn;
    fill(watchButton, icon(isOn ? "stop" : "live"), isOn ? "Stop" : "Watch");
  }

  /** A second press while the same request is under way would write twice. */
  async function run() {
    await prepare?.();
    const next = call();
    if (sent?.isPending && sent.body === next.body) return;
    const attempt = { body: next.body, isPending: true };
    sent = attempt;
    setWatching(false);
    await results.run(next);
    attempt.isPending = false;
  }

  /** A refusal of what was typed leaves the watch on, for when that is mended. */
  async function follow() {
    await prepare?.();
    if (!isWatching) return;
    const next = call();
    sent = { body: next.body, isPending: false };
    const wasRefused = await results.follow(next);
    if (wasRefused && ![400, 422].includes(Number(lastProblem?.status))) setWatching(false);
  }

  /** @param {() => unknown} start */
  const andReveal = (start) => () => {
    isAwaited = true;
    start();
    reveal();
  };

  function toggleWatching() {
    setWatching(!isWatching);
    if (isWatching) andReveal(follow)();
    else results.stop();
  }

  const watchButton = button("Watch", "live", { onclick: toggleWatching });
  signal.addEventListener("abort", () => clearTimeout(settling));

  return {
    results,
    runIfIdle: () => sent || isWatching || run(),
    watchButton,
    runButton: mainButton("Run", "play", andReveal(run)),
    copyButton: copyButton(() => (isWatching ? watchCallOf(callToCopy()) : callToCopy())),
    /** Call it after each edit. */
    edited() {
      isAwaited = false;
      if (!isWatching) return;
      results.stop();
      results.setStatus("Connecting", "busy");
      clearTimeout(settling);
      settling = setTimeout(follow, SETTLING_MS);
    },
    clear() {
      sent = undefined;
      setWatching(false);
      results.clear();
      mark();
    },
  };
}
