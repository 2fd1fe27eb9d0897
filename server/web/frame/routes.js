// Addresses within the page, such as #/variables/temps?slice=0:10.

/** @typedef {{kind: string, name: string, parameters: URLSearchParams}} Route */

/**
 * @param {string} kind
 * @param {Record<string, string>} [parameters]
 */
export function linkTo(kind, name = "", parameters) {
  const query = String(new URLSearchParams(parameters));
  return `#/${kind}${name && `/${name}`}${query && `?${query}`}`;
}

/**
 * @param {string} link
 * @returns {Route}
 */
export function routeOf(link) {
  const [, kind = "", name = "", query] = /^#\/(\w*)\/?\.*([^?]*)\??(.*)/.exec(link) ?? [];
  return { kind, name, parameters: new URLSearchParams(query) };
}

/** @param {string} link shown afresh, even if the page is there already */
export function goTo(link) {
  if (link !== location.hash) history.pushState(null, "", link);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export const refresh = () => goTo(location.hash);

/** @param {string} link that brings back what the page shows now */
export const remember = (link) => history.replaceState(null, "", link);
