// An idea is a program that is offered for some stored data. These are what all kinds share.

/** @typedef {{title: string, code: string}} Idea */

/**
 * Names for a program's own use, none of which hides what it reads.
 * @type {(reference: string, ...names: string[]) => string[]}
 */
export const localNames = (reference, ...names) =>
  names.map((name) => (name === reference.split(".")[0] ? `${name}_` : name));

/**
 * @param {string} array an expression
 * @param {string} taken a name that it reads
 */
export function histogramOf(array, taken) {
  const [x, counts, edges] = localNames(taken, "x", "counts", "edges");
  return [
    `${x} = ${array}.astype(float)`,
    `${counts}, ${edges} = np.histogram(${x}[np.isfinite(${x})], bins=20)`,
    `pd.DataFrame({"from": ${edges}[:-1], "count": ${counts}})`,
  ].join("\n");
}
