// A draft is all that has been typed into one page: some texts, by name. It is the only copy that
// the page consults. Each change goes to the browser's storage, which brings it back after a reload
// or a visit elsewhere, and to the address, so that a shared address shows the same.
import { ROOT } from "../client/api.js";
import { lasting } from "../client/storage.js";
import { fill, h } from "../ui/dom.js";
import { routeOf } from "./routes.js";

/** @typedef {Record<string, string>} Texts */
/** @typedef {ReturnType<typeof openDraft>} Draft */

/** Servers behind one proxy share an origin, and so its storage. */
const PREFIX = `tensord.draft ${ROOT.pathname}`;
const MAX_LINK_LENGTH = 4000;

/** Stands in an address for texts that are too long for it. */
const OMITTED = "omitted";

/** Browsers refuse to change the address much more often. */
const ADDRESS_MS = 150;

/**
 * @param {string} link of a page
 * @returns {Texts} those that differ from what the page starts with
 */
export const storedDraft = (link) => JSON.parse(lasting.get(PREFIX + link) ?? "{}");

/** The links of the pages that have a draft. */
export const draftLinks = () =>
  lasting.names().flatMap((name) => (name.startsWith(PREFIX) ? name.slice(PREFIX.length) : []));

/** @param {string} link */
export const dropDraft = (link) => lasting.remove(PREFIX + link);

/** Storage may be blocked or full, or another tab may have put its own draft in the place. */
export const wouldLoseDrafts = () => lasting.unkept().some((name) => name.startsWith(PREFIX));

/** @param {Texts} texts */
const fitsInLink = (texts) => Object.values(texts).join("").length <= MAX_LINK_LENGTH;

/** @type {(link: string, texts: Texts) => string} */
function addressOf(link, texts) {
  const query = String(new URLSearchParams(fitsInLink(texts) ? texts : { [OMITTED]: "" }));
  return query ? `${link}${link.includes("?") ? "&" : "?"}${query}` : link;
}

/**
 * The texts that an address brings from elsewhere, if any. An address that a draft has written may
 * be behind it, and is marked so that the draft is preferred.
 * @param {URLSearchParams} parameters
 * @param {string} link
 */
function linkedTexts(parameters, link) {
  const own = routeOf(link).parameters;
  const entries = [...parameters].filter(([name]) => !own.has(name));
  return entries.length > 0 && !history.state?.isDraft ? Object.fromEntries(entries) : undefined;
}

/**
 * Texts from a link are shown, but replace the stored draft only once one of them is edited.
 * @param {import("../app.js").Visit} visit
 * @param {string} link to the page, which names its draft
 * @param {Texts} original what the page starts with. Any other text starts empty.
 */
export function openDraft({ parameters, signal }, link, original) {
  const linked = linkedTexts(parameters, link);
  const { [OMITTED]: omitted, ...given } = linked ?? storedDraft(link);
  const texts = new Map(Object.entries({ ...original, ...given }));
  const notice = h("div");
  let address = location.hash;
  let lastStored = lasting.get(PREFIX + link);
  let isResting = false;

  const changes = () =>
    Object.fromEntries([...texts].filter(([name, text]) => text !== (original[name] ?? "")));

  function showInAddress() {
    const wanted = addressOf(link, changes());
    const isShown = address === wanted && history.state?.isDraft;
    if (isResting || isShown || signal.aborted || location.hash !== address) return;
    history.replaceState({ isDraft: true }, "", wanted);
    address = location.hash;
    isResting = true;
    setTimeout(() => {
      isResting = false;
      showInAddress();
    }, ADDRESS_MS);
  }

  function show() {
    const note = "This is too long for the page's address. To share it, copy it as code.";
    fill(notice, !fitsInLink(changes()) && h("p", { class: "note" }, note));
    showInAddress();
  }

  function store() {
    lastStored = Object.keys(changes()).length > 0 ? JSON.stringify(changes()) : undefined;
    if (lastStored) lasting.set(PREFIX + link, lastStored);
    else dropDraft(link);
    show();
  }

  if (!linked) show();
  if (omitted !== undefined) {
    const warning = "The link's text was too long for a link, so this is not what its sender saw.";
    fill(notice, h("p", { class: "warning", role: "alert" }, warning));
  }

  return {
    /** Says when the address does not have the texts. */
    notice,
    isIncomplete: omitted !== undefined,
    /** @param {string} name */
    get: (name) => texts.get(name) ?? "",
    /** @param {Texts} edits */
    update(edits) {
      for (const [name, text] of Object.entries(edits)) texts.set(name, text);
      store();
    },
    /**
     * Once it has been saved: what was typed meanwhile stays, as a draft of what was saved.
     * @type {(savedLink: string, saved: Texts, edits: Texts) => void}
     */
    rebase(savedLink, saved, edits) {
      const isSuperseded = signal.aborted && lasting.get(PREFIX + link) !== lastStored;
      if (isSuperseded) return;
      dropDraft(link);
      [link, original, isResting] = [savedLink, saved, false];
      this.update(edits);
    },
  };
}
