// A call as code that makes it. A key is read from the environment, and never written out.
import { headersOf, urlOf } from "../client/api.js";

/** @import { Call } from "../client/api.js" */

/** Not TENSORD_API_KEY, which a server started from the same shell would take as a full key. */
const KEY_VARIABLE = "TENSORD_KEY";

/** In characters of up to three bytes. Linux passes a program no argument over 128 KiB. */
const MAX_ARGUMENT_LENGTH = 40_000;

/** A string literal of both JavaScript and Python. */
const quoted = JSON.stringify;

/** @param {string} text */
const shellQuoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {string} text */
function pythonQuoted(text) {
  const needsEscapes = /'''|['\\]$|[^\P{Cc}\n]/u.test(text);
  return needsEscapes ? quoted(text) : `r'''${text}'''`;
}

/** @param {string} text */
const templateQuoted = (text) => `\`${text.replace(/[\\`$]/g, "\\$&").replaceAll("\r", "\\r")}\``;

/**
 * The inside of an object or a dict.
 * @param {Call} call
 * @param {string | false} authorization an expression
 */
function headerEntries(call, authorization) {
  const entries = Object.entries(headersOf(call)).map(
    ([name, value]) => `${quoted(name)}: ${quoted(value)}`,
  );
  return [...entries, ...(authorization ? [`"Authorization": ${authorization}`] : [])].join(", ");
}

/** @param {(string | false | undefined)[]} lines */
const joined = (lines, separator = "\n") =>
  lines.filter((line) => typeof line === "string").join(separator);

/** @typedef {(call: Call, hasKey: boolean) => string} Writer */

/** @type {Writer} */
function curl(call, hasKey) {
  const { method, body } = call;
  const text = typeof body === "string" ? shellQuoted(body) : undefined;
  const isPiped = text !== undefined && text.length > MAX_ARGUMENT_LENGTH;
  const flag = call.isStream ? "--no-buffer " : method === "GET" ? "" : `-X ${method} `;
  const words = [
    `${isPiped ? `printf %s ${text} | ` : ""}curl ${flag}${shellQuoted(urlOf(call))}`,
    ...Object.entries(headersOf(call)).map((header) => `-H ${shellQuoted(header.join(": "))}`),
    hasKey && `-H "Authorization: Bearer $${KEY_VARIABLE}"`,
    text && (isPiped ? "--data-binary @-" : `--data-raw ${text}`),
    typeof body === "object" && `--data-binary ${shellQuoted(`@./${body.name}`)}`,
  ];
  return joined(words, " \\\n  ");
}

/** @type {Writer} */
function python(call, hasKey) {
  const { method, body, isStream } = call;
  const headers = headerEntries(call, hasKey && `"Bearer " + os.environ["${KEY_VARIABLE}"]`);
  return joined([
    hasKey && "import os",
    "import requests",
    "",
    `response = requests.${method.toLowerCase()}(`,
    `    ${quoted(urlOf(call))},`,
    headers !== "" && `    headers={${headers}},`,
    typeof body === "string" && `    data=${pythonQuoted(body)}.encode(),`,
    typeof body === "object" && `    data=open(${quoted(body.name)}, "rb"),`,
    isStream && "    stream=True,",
    ")",
    isStream
      ? "for line in response.iter_lines(chunk_size=None):\n    print(line.decode(), flush=True)"
      : "print(response.content.decode())",
  ]);
}

/** @type {Writer} */
function javaScript(call, hasKey) {
  const { method, body, isStream } = call;
  const headers = headerEntries(call, hasKey && `"Bearer " + process.env.${KEY_VARIABLE}`);
  return joined([
    typeof body === "object" && 'import { readFile } from "node:fs/promises";\n',
    `const response = await fetch(${quoted(urlOf(call))}, {`,
    `  method: "${method}",`,
    headers !== "" && `  headers: { ${headers} },`,
    typeof body === "string" && `  body: ${templateQuoted(body)},`,
    typeof body === "object" && `  body: await readFile(${quoted(body.name)}),`,
    "});",
    isStream
      ? "for await (const text of response.body.pipeThrough(new TextDecoderStream()))\n" +
        "  console.log(text);"
      : "console.log(await response.text());",
  ]);
}

/** @type {Record<string, Writer>} */
export const WRITERS = { curl, Python: python, JavaScript: javaScript };
