// Column means, with fetch: node mean.js

const url = process.env.TENSORD_URL ?? "http://localhost:8080";
const key = process.env.TENSORD_KEY;

/** An error from tensord. Branch on its code, and show its detail. */
class Problem extends Error {
  /** @param {{code: string, detail: string}} problem */
  constructor({ code, detail }) {
    super(`${code}: ${detail}`);
    this.code = code;
  }
}

/**
 * @param {string} op
 * @param {Record<string, unknown>} args
 * @returns {Promise<{dtype: string, shape: number[], data: any}>}
 */
async function call(op, args) {
  const response = await fetch(`${url}/${op}`, {
    method: "POST",
    headers: { "Content-Type": "application/json", ...(key && { Authorization: `Bearer ${key}` }) },
    body: JSON.stringify(args),
    signal: AbortSignal.timeout(60_000),
  });
  if (response.headers.get("Content-Type") === "application/problem+json") {
    throw new Problem(await response.json());
  }
  if (!response.ok) throw new Error(`HTTP ${response.status}`); // it is a proxy's
  return response.json();
}

const rows = [
  [1, 2],
  [3, 5],
];
const means = await call("mean", { input: rows, axis: 0 });
console.log("means:", means.data.join(" "));
try {
  await call("mean", { input: rows, axis: 2 });
} catch (error) {
  if (!(error instanceof Problem && error.code === "bad_axis")) throw error;
  console.log("refused:", error.message);
}
