// Tables, variables and the arrays of sources, as a list shows them.
import { formatType, plural } from "../format.js";
import { linkTo } from "../frame/routes.js";

/** @import { StoredVariable } from "../client/stored.js" */
/** @import { Entry } from "../frame/sidebar.js" */

/** @param {{rows: number, columns: unknown[]}} table */
export const tableSize = ({ rows, columns }) =>
  `${plural(rows, "row")}, ${plural(columns.length, "column")}`;

/** @type {(group: string) => (variable: StoredVariable) => Entry} */
const entryIn = (group) => (variable) => ({
  group,
  link: linkTo("variables", variable.name),
  name: variable.name,
  detail: formatType(variable),
  keywords: [variable.dimensions, variable.attributes?.long_name].join(" "),
});

/** @type {(source: {name: string, error?: string}, variables: StoredVariable[]) => Entry[]} */
function sourceEntries({ name, error }, variables) {
  const group = `Source ${name}`;
  const arrays = variables.filter(({ source }) => source === name).map(entryIn(group));
  const detail = error ? "cannot be read" : "lists no arrays";
  return arrays[0] ? arrays : [{ group, link: linkTo("variables", name), name, detail }];
}

/** @type {(stored: import("../client/stored.js").StoredData) => Entry[]} */
export const dataEntries = ({ tables, variables, sources }) => [
  ...tables.map((table) => ({
    group: "Tables",
    link: linkTo("tables", table.name),
    name: table.name,
    detail: tableSize(table),
    keywords: table.columns.map(({ name }) => name).join(" "),
  })),
  ...variables.filter(({ source }) => !source).map(entryIn("Variables")),
  ...sources.flatMap((source) => sourceEntries(source, variables)),
];
