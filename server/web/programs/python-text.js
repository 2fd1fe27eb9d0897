// Spells stored names and columns in a program.

/** Names that mean something else there: keywords, builtins and modules. */
const RESERVED = new Set(
  `False None True and as assert async await break class continue def del elif else except finally
   for from global if import in is lambda nonlocal not or pass raise return try while with yield
   abs all any bool complex dict divmod enumerate filter float format getattr hasattr int
   isinstance len list map max min object open pow print range repr reversed round set slice sorted
   str sum tuple type zip Ellipsis np pd scipy td variables`.split(/\s+/),
);

/** @param {string} name */
export const isIdentifier = (name) => /^[A-Za-z_]\w*$/.test(name);

/** @param {string} name */
export const isPlainName = (name) => isIdentifier(name) && !RESERVED.has(name);

/** @param {string} text */
export const quoted = (text) => JSON.stringify(text);

/**
 * The expression that reads a table or a variable.
 * @param {{name: string, source?: string}} stored
 */
export function referenceTo({ name, source }) {
  const [first, ...rest] = source ? name.split(".") : [name];
  const isSpelt = isPlainName(first) && rest.every(isPlainName);
  return isSpelt ? name : `variables[${quoted(name)}]`;
}
