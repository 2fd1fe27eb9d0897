// Tables, variables and the arrays of sources, as a list shows them.
import { formatType, plural } from "../format.js";
import { linkTo } from "../frame/routes.js";

/** @param {{rows: number, columns: unknown[]}} table */
export const tableSize = ({ rows, columns }) =>
  `${plural(rows, "row")}, ${plural(columns.length, "column")}`;

/**
 * @param {import("../client/stored.js").StoredData} stored
 * @returns {import("../frame/sidebar.js").Entry[]}
 */
export const dataEntries = ({ tables, variables }) => [
  ...tables.map((table) => ({
    group: "Tables",
    link: linkTo("tables", table.name),
    name: table.name,
    detail: tableSize(table),
    keywords: table.columns.map(({ name }) => name).join(" "),
  })),
  ...variables
    .toSorted((a, b) => (a.source ?? "").localeCompare(b.source ?? ""))
    .map((variable) => ({
      group: variable.source ? `Source ${variable.source}` : "Variables",
      link: linkTo("variables", variable.name),
      name: variable.name,
      detail: formatType(variable),
      keywords: [variable.dimensions, variable.attributes?.long_name].join(" "),
    })),
];
