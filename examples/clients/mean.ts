// Column means, with a client typed by the server's OpenAPI document. docs/clients.md generates
// tensord.d.ts and compiles this.
import createClient from "openapi-fetch";
import type { paths } from "./tensord.js";

const key = process.env.TENSORD_KEY;
const tensord = createClient<paths>({
  baseUrl: process.env.TENSORD_URL ?? "http://localhost:8080",
  headers: key ? { Authorization: `Bearer ${key}` } : {},
});

const rows = [
  [1, 2],
  [3, 5],
];
for (const axis of [0, 2]) {
  const { data, error, response } = await tensord.POST("/mean", { body: { input: rows, axis } });
  if (typeof data === "object") console.log("means:", [data.data].flat().join(" "));
  else if (error?.code === "bad_axis") console.log(`refused: ${error.code}: ${error.detail}`);
  else throw new Error(error?.code ? `${error.code}: ${error.detail}` : `HTTP ${response.status}`);
}
