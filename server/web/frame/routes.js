// Addresses within the page, such as #/variables/temps?slice=0:10.

/** @typedef {{section: string, name: string, parameters: URLSearchParams}} Route */

/**
 * @param {string} section
 * @param {Record<string, string>} [parameters]
 */
export function linkTo(section, name = "", parameters) {
  const query = String(new URLSearchParams(parameters));
  return `#/${section}${name && `/${name}`}${query && `?${query}`}`;
}

/** @returns {Route} */
export function currentRoute() {
  const [, section = "", name = "", query] =
    /^#\/(\w*)\/?\.*([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return { section, name, parameters: new URLSearchParams(query) };
}

/** @param {string} link shown afresh, even if the page is there already */
export function goTo(link) {
  if (link !== location.hash) history.pushState(null, "", link);
  dispatchEvent(new HashChangeEvent("hashchange"));
}

export const refresh = () => goTo(location.hash);

/** @param {string} link that brings back what the page shows now */
export const remember = (link) => history.replaceState(null, "", link);
