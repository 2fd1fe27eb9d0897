// What a text file's bytes tell of its character set.

/**
 * The one that a byte order mark proves, as on Excel's "Unicode Text". UTF-8 needs no naming.
 * @param {Blob} file
 */
export async function markedCharset(file) {
  const mark = new Uint8Array(await file.slice(0, 2).arrayBuffer()).join();
  return mark === "255,254" ? "utf-16le" : mark === "254,255" ? "utf-16be" : "";
}

/** @param {Blob} file */
export const isUtf8 = (file) =>
  file
    .stream()
    .pipeThrough(new TextDecoderStream("utf-8", { fatal: true }))
    .pipeTo(new WritableStream())
    .then(
      () => true,
      () => false,
    );

/**
 * @param {Blob} file
 * @param {string} charset which is taken for UTF-8 if the browser does not know it
 */
export async function decoded(file, charset) {
  const bytes = await file.arrayBuffer();
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    return new TextDecoder().decode(bytes);
  }
}
