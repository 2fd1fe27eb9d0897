// Draws each result of the stored graph `weather`, which is graph.json.

/** @typedef {(number | null)[]} Reading The high, the low and the rain. A gap is null. */

const byId = (/** @type {string} */ id) => /** @type {HTMLElement} */ (document.getElementById(id));
const server = new URL(/** @type {HTMLScriptElement} */ (byId("tensord")).src).origin;
const query = "nonfinite=null"; // If the server has keys, add &access_token=READ_KEY.

const SERIES = /** @type {const} */ ([
  { id: "high", name: "High", unit: "°C", type: "line" },
  { id: "low", name: "Low", unit: "°C", type: "line" },
  { id: "rain", name: "Rain", unit: "mm", type: "bar" },
]);

/** @param {string} name */
const colour = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();

/** @param {string} id A canvas */
function newChart(id) {
  const ticks = { color: () => colour("muted"), maxRotation: 0, autoSkipPadding: 16 };
  const grid = { color: () => colour("line"), drawBorder: false };
  const datasets = SERIES.map(({ id, name, unit, type }) => ({
    type,
    label: `${name} (${unit})`,
    yAxisID: type === "bar" ? "yRight" : "y",
    data: /** @type {Reading} */ ([]),
    borderColor: () => colour(id),
    backgroundColor: () => colour(id) + (type === "bar" ? "55" : ""),
  }));
  const chart = new Chart(id, {
    type: "line",
    data: { labels: /** @type {string[]} */ ([]), datasets },
    options: {
      animation: false,
      maintainAspectRatio: false,
      interaction: { mode: "index", intersect: false },
      elements: { point: { radius: 0 }, line: { borderWidth: 2, tension: 0.25 } },
      plugins: { legend: { align: "end", labels: { boxWidth: 8, boxHeight: 8 } } },
      scales: {
        x: { ticks, grid: { display: false } },
        y: { ticks: { ...ticks, callback: (value) => `${value}°` }, grid },
        yRight: {
          position: "right",
          grace: "100%", // keeps the bars low
          ticks,
          grid: { ...grid, display: false },
        },
      },
    },
  });
  const paint = () => {
    chart.options.color = colour("muted");
    chart.update();
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", paint);

  return (/** @type {string[]} */ labels, /** @type {Reading[]} */ rows) => {
    chart.data.labels = labels;
    datasets.forEach((dataset, column) => (dataset.data = rows.map((row) => row[column])));
    paint();
  };
}

/**
 * @param {string} status
 * @param {string} [problem] Why the numbers on the page may be out of date
 */
function report(status, problem = "") {
  byId("status").textContent = status;
  byId("problem").textContent = problem;
  document.body.className = problem ? "stale" : "live";
}

/** @param {(result: Record<string, {data: any}>) => void} show */
function watch(show) {
  const events = new EventSource(`${server}/graphs/weather/watch?${query}`);
  events.addEventListener("result", (event) => {
    show(JSON.parse(event.data));
    report("Live");
  });
  events.addEventListener("problem", (event) => report("Failed", JSON.parse(event.data).detail));
  events.addEventListener("error", () => {
    const advice = `Is it running, with --cors-origin ${location.origin}? Does it need a key?`;
    report("Reconnecting", `No stream from ${server}. ${advice}`);
    // A browser retries a lost connection by itself, but not a refused one.
    if (events.readyState === EventSource.CLOSED) setTimeout(watch, 2000, show);
  });
}

if ("Chart" in window) {
  const [drawDaily, drawMonthly] = ["daily", "monthly"].map(newChart);
  watch(({ days, dates, daily, months, monthly }) => {
    byId("days").textContent = days.data.toLocaleString("en");
    byId("until").textContent = dates.data.at(-1) ?? "–";
    SERIES.forEach(({ id, unit }, column) => {
      byId(id).textContent = `${daily.data.at(-1)?.[column]?.toFixed(1) ?? "–"} ${unit}`;
    });
    drawDaily(dates.data, daily.data);
    drawMonthly(months.data, monthly.data);
  });
} else {
  report("Offline", `Chart.js did not load from ${server}. Start tensord, and reload.`);
}
