// The card that holds an answer: its tensors and tables, its text and its timing, or its problem.
import { Problem, send, textOf } from "./client/api.js";
import { fill, h } from "./ui/dom.js";
import { coloured } from "./editor/editor.js";
import { formatBytes, formatCount, formatDuration, plural } from "./format.js";
import { report } from "./ui/problem-view.js";
import { localSource, tableSource, variableSource } from "./source.js";
import { decodeTable, decodeTensor, isTable, outputsOf, parseAnswer } from "./tensor.js";
import { createViewer } from "./viewer.js";
import { watch } from "./watch.js";
import { button, card } from "./ui/widgets.js";

const OUTPUTS_AT_ONCE = 8;
const MAX_TEXT_LENGTH = 20_000;

/** @typedef {{name: string, ms: number}} Phase */

/** @param {Response} response */
function phasesOf({ headers }) {
  const matches = (headers.get("Server-Timing") ?? "").matchAll(/(\w+);dur=([\d.]+)/g);
  return [...matches].map(([, name, ms]) => ({ name, ms: Number(ms) }));
}

/** @param {Phase[]} phases */
function timingView(phases) {
  const bar = phases.map(({ ms }) => {
    const part = h("i");
    part.style.flexGrow = `${ms * 1000 + 1}`;
    return part;
  });
  const labels = phases.map(({ name, ms }) =>
    h("li", {}, `${name} `, h("b", {}, formatDuration(ms))),
  );
  return h("div", { class: "timing" }, h("ul", {}, labels), h("div", { class: "bar" }, bar));
}

/** @param {any} json an output. A state op's only describes the variable that it wrote. */
const isReceipt = (json) => "version" in json;

/**
 * @param {string} answer
 * @returns {[string, any][]}
 */
function readOutputs(answer) {
  try {
    return outputsOf(parseAnswer(answer));
  } catch {
    throw new Problem({
      title: "Not an answer from tensord",
      detail: `The reply is not JSON. Is a proxy in the way? It starts: ${answer.slice(0, 100)}`,
    });
  }
}

/**
 * @param {HTMLElement} placeholder shown until there is an answer
 * @param {AbortSignal} signal the page's
 * @param {(problem?: import("./client/api.js").Problem) => void} onOutcome
 */
export function createResults(placeholder, signal, onOutcome) {
  /** @type {Map<string, ReturnType<typeof createViewer>>} */
  const viewers = new Map();
  let maxShown = OUTPUTS_AT_ONCE;
  let running = new AbortController();

  const status = h("span", { class: "status", role: "status" });
  const notice = h("div", {}, placeholder);
  const outputs = h("div", { class: "outputs" });
  const rest = h("div", { class: "rest" });
  const text = h("pre", { class: "code", tabindex: 0 });
  const size = h("span", { class: "hint" });
  const raw = h("details", { hidden: true }, h("summary", {}, "Response body ", size), text);
  const timing = h("div");
  const element = card("Result", [status], notice, outputs, rest, timing, raw);

  /** @type {(name: string, json: any) => Promise<void>} */
  async function showOutput(name, json) {
    const viewer = viewers.get(name);
    if (isTable(json)) return viewer?.show(tableSource(decodeTable(json)));
    if (!isReceipt(json)) return viewer?.show(localSource(decodeTensor(json)));
    const variable = h("code", {}, json.name);
    fill(notice, h("p", { class: "stored" }, "Stored ", variable, ` as version ${json.version}.`));
    viewer?.show(await variableSource(json, "", signal));
  }

  /**
   * A viewer that stays is kept, with the view and the place that the user chose.
   * @param {[string, any][]} tensors
   */
  function showOutputs(tensors) {
    const shown = tensors.slice(0, maxShown);
    if (JSON.stringify([...viewers.keys()]) !== JSON.stringify(shown.map(([name]) => name))) {
      viewers.forEach((viewer) => viewer.close());
      viewers.clear();
      for (const [name] of shown) viewers.set(name, createViewer(name));
      fill(outputs, ...[...viewers.values()].map((viewer) => viewer.element));
    }
    for (const [name, json] of shown) showOutput(name, json).catch(showError);
    const onclick = () => {
      maxShown *= 2;
      showOutputs(tensors);
    };
    const left = tensors.length - shown.length;
    fill(rest, left > 0 && button(`Show more (${formatCount(left)} left)`, null, { onclick }));
  }

  /** @type {(label: string, kind?: string) => void} */
  function setStatus(label, kind = "") {
    fill(status, label);
    status.className = `status ${kind}`;
    element.ariaBusy = String(kind === "busy");
  }

  /** @type {(answer: string, phases?: Phase[]) => void} */
  function showAnswer(answer, phases) {
    const tensors = readOutputs(answer);
    fill(notice);
    outputs.hidden = raw.hidden = false;
    showOutputs(tensors);
    fill(timing, phases && timingView(phases));
    fill(size, formatBytes(new Blob([answer]).size));
    const isCut = answer.length > MAX_TEXT_LENGTH;
    fill(text, coloured(answer.slice(0, MAX_TEXT_LENGTH)), isCut && " …");
    onOutcome();
  }

  /** @param {unknown} error */
  const showError = (error) =>
    report(error, (view, problem) => {
      fill(notice, view);
      outputs.hidden = raw.hidden = true;
      for (const part of [rest, timing]) fill(part);
      setStatus("");
      onOutcome(problem);
    });

  /** Abandons what was running, and gives the signal for what runs next. */
  function restart() {
    running.abort();
    running = new AbortController();
    return AbortSignal.any([signal, running.signal]);
  }

  /** @param {import("./client/api.js").Call} call */
  async function run(call) {
    setStatus("Running", "busy");
    try {
      const until = restart();
      const response = await send(call, until);
      const answer = await textOf(response);
      until.throwIfAborted();
      const phases = phasesOf(response);
      showAnswer(answer, phases);
      const total = phases.reduce((sum, { ms }) => sum + ms, 0);
      setStatus(`${response.status} in ${formatDuration(total)}`);
    } catch (error) {
      showError(error);
    }
  }

  /**
   * Shows each answer that a run would give, until `run`, `follow`, `stop` or `clear` is called.
   * @param {import("./client/api.js").Call} call the same as for `run`
   * @returns {Promise<boolean>} once it is over: whether the server refused it
   */
  async function follow(call) {
    const until = restart();
    let count = 0;
    setStatus("Connecting", "busy");
    try {
      await watch(call, until, {
        onResult(answer) {
          showAnswer(answer);
          setStatus(`Live · ${plural(++count, "result")}`, "live");
        },
        onProblem(problem) {
          showError(problem);
          setStatus("Live · waiting for a change", "live");
        },
        onLost: () => setStatus("Reconnecting", "busy"),
      });
    } catch (error) {
      if (!until.aborted) showError(error);
    }
    return !until.aborted;
  }

  /** Ends a run or a watch, and keeps what is shown. */
  function stop() {
    restart();
    setStatus("");
  }

  /** Ends a run or a watch, and goes back to the placeholder. */
  function clear() {
    stop();
    showOutputs([]);
    fill(notice, placeholder);
    fill(timing);
    raw.hidden = true;
  }

  /**
   * The outputs in sight, each with what the user has chosen for its chart. One of these and a
   * graph's name are what chart/snippet.js takes. A lone output has no `output`.
   * @returns {(import("./chart/arrange.js").ChartOptions & {output?: string})[]}
   */
  const charts = () =>
    [...viewers].map(([name, viewer]) => ({
      output: viewers.size > 1 ? name : undefined,
      ...viewer.chartOptions(),
    }));

  signal.addEventListener("abort", () => viewers.forEach((viewer) => viewer.close()));
  return { element, run, follow, stop, clear, charts, restart, showAnswer, showError, setStatus };
}
