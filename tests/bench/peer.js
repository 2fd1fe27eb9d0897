// The fastest service that a team could write in a scripting language: Bun, and plain loops.
//
// It answers the requests that service.py sends, which hold only matrices, and it checks nothing.
// Several of it share the port that is its argument.

/* global Bun */

/** A literal's rows, whether or not it names a dtype. */
function matrix(literal) {
  return Array.isArray(literal) ? literal : literal.data;
}

/** Views of the rows of a float32 NumPy file. */
function npyMatrix(file) {
  const offset = 10 + new Uint16Array(file, 8, 1)[0];
  const header = Buffer.from(file, 0, offset).toString("latin1");
  const width = Number(/(\d+)\)/.exec(header)[1]);
  const elements = new Float32Array(file, offset);
  const rows = [];
  for (let at = 0; at < elements.length; at += width) rows.push(elements.subarray(at, at + width));
  return rows;
}

function reply(data) {
  const shape = Array.isArray(data[0]) ? [data.length, data[0].length] : [data.length];
  return Response.json({ dtype: "float64", shape, data });
}

/** Of the rows from `begin` up to `end`. */
function meanDown(rows, begin, end) {
  const width = rows[0].length;
  const totals = new Float64Array(width);
  for (let r = begin; r < end; r++) {
    const values = rows[r];
    for (let c = 0; c < width; c++) totals[c] += values[c];
  }
  const means = [];
  for (let c = 0; c < width; c++) means.push(totals[c] / Math.max(1, end - begin));
  return means;
}

function meanAcross(values) {
  let total = 0;
  for (let c = 0; c < values.length; c++) total += values[c];
  return total / values.length;
}

function meanOver(rows, axis) {
  return axis === 0 ? meanDown(rows, 0, rows.length) : rows.map(meanAcross);
}

async function mean(request) {
  if (request.headers.get("Content-Type") === "application/x-npy") {
    const axis = Number(new URL(request.url).searchParams.get("axis"));
    return reply(meanOver(npyMatrix(await request.arrayBuffer()), axis));
  }
  const body = await request.json();
  return reply(meanOver(matrix(body.input), body.axis));
}

async function segmentMean(request) {
  const body = await request.json();
  const rows = matrix(body.data);
  const ids = body.segment_ids;
  const result = [];
  for (let segment = 0, end = 0; end < ids.length; segment++) {
    const begin = end;
    while (end < ids.length && ids[end] === segment) end++;
    result.push(meanDown(rows, begin, end));
  }
  return reply(result);
}

function rewrap(rows, width) {
  const result = [];
  let last = [];
  for (let r = 0; r < rows.length; r++) {
    const values = rows[r];
    for (let c = 0; c < values.length; c++) {
      last.push(values[c]);
      if (last.length < width) continue;
      result.push(last);
      last = [];
    }
  }
  return result;
}

async function reshape(request) {
  const body = await request.json();
  return reply(rewrap(matrix(body.tensor), body.shape[1]));
}

Bun.serve({
  hostname: "127.0.0.1",
  port: Number(process.argv[2]),
  reusePort: true,
  maxRequestBodySize: 256 * 2 ** 20,
  routes: {
    "/healthz": () => Response.json({}),
    "/mean": mean,
    "/segment_mean": segmentMean,
    "/reshape": reshape,
  },
});
