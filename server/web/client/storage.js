// The browser's storage, which may be blocked or full. What this tab has set is also kept in
// memory, so it lasts at least as long as the page, and another tab cannot change it.

/** @param {"localStorage" | "sessionStorage"} kind */
function createStorage(kind) {
  /** @type {Map<string, string>} */
  const memory = new Map();

  /** @type {<T>(use: (storage: Storage) => T) => T | undefined} */
  const attempt = (use) => {
    try {
      return use(window[kind]);
    } catch {
      return undefined;
    }
  };
  /** @param {string} name */
  const stored = (name) => attempt((storage) => storage.getItem(name)) ?? undefined;

  return {
    /** @param {string} name */
    get: (name) => memory.get(name) ?? stored(name),
    /** @type {(name: string, value: string) => void} */
    set(name, value) {
      memory.set(name, value);
      attempt((storage) => storage.setItem(name, value));
    },
    /** @param {string} name */
    remove(name) {
      memory.delete(name);
      attempt((storage) => storage.removeItem(name));
    },
    names: () => [...new Set([...memory.keys(), ...(attempt(Object.keys) ?? [])])],
    /** The names whose values would go with this page. */
    unkept: () => [...memory].flatMap(([name, value]) => (stored(name) === value ? [] : name)),
  };
}

export const lasting = createStorage("localStorage");
export const forThisTab = createStorage("sessionStorage");
