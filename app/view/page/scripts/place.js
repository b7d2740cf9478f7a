// Where the reader is. The address keeps it, so that Back, a reload or a link comes back to it.

import { entities, lastSeq, openingSeq } from "world.js";

const ADDRESS_DELAY_MS = 200;

/**
 * `step` indexes the chosen entity's history. `node` is a path in a book, `chapter` the index of
 * one in a manuscript, and `subject` a page of the bible. `mark` is a spot to bring into sight.
 */
const OPENING = {
  tab: null,
  at: openingSeq,
  entity: null,
  step: null,
  node: null,
  chapter: null,
  subject: null,
  mark: null,
  query: "",
};

/** `sought` is the slider's event, if the reader chose it. `settings` are texts, by key. */
export const place = { ...OPENING, sought: null, settings: {} };

let theme = null;
let redraw;
let addressTimer;
let lastGesture;

/** Each move is a step for Back, but a run of moves of one `gesture`, such as typing, is one. */
export function go(changes, gesture = null) {
  const [before, isNewStep] = [address(), !gesture || gesture !== lastGesture];
  if (isNewStep && addressTimer) rewriteAddress();
  move({ ...implied(changes), ...changes });
  if (address() !== before) {
    lastGesture = gesture;
    clearTimeout(addressTimer);
    // Browsers limit how often the address may change, and a dragged slider would pass the limit.
    addressTimer = isNewStep ? null : setTimeout(rewriteAddress, ADDRESS_DELAY_MS);
    if (isNewStep) history.pushState(null, "", address());
  }
  redraw();
}

export const slideTo = (at) => go({ at, chapter: null, mark: null }, "slider");

/** For the small things: a page number, a sort order, a filter, an open fold. */
export const recall = (key) => (Object.hasOwn(place.settings, key) ? place.settings[key] : null);

export function remember(changes, gesture = null) {
  const all = Object.entries({ ...place.settings, ...changes });
  go({ settings: Object.fromEntries(all.filter(([, text]) => text)) }, gesture);
}

/** The theme is in the address too, but Back leaves it alone. */
export const chosenTheme = () => theme;

export function chooseTheme(name) {
  theme = name;
  rewriteAddress();
}

export function start(onChange) {
  redraw = onChange;
  theme = new URLSearchParams(location.hash.slice(1)).get("theme");
  addEventListener("popstate", () => {
    readAddress();
    rewriteAddress();
    redraw({ isReturn: true });
  });
  readAddress();
}

export const fold = (text) => String(text).normalize().toLowerCase().replace(/\s+/g, " ");

/** The items for which one of `textsOf(item)` holds what is in the search box. */
export function searched(items, textsOf) {
  const wanted = fold(place.query.trim());
  if (!wanted) return items;
  return items.filter((item) => textsOf(item).some((text) => text && fold(text).includes(wanted)));
}

/** A search belongs to its tab, and other contents are read from their first page. */
function implied(changes) {
  const differs = (key) => key in changes && changes[key] !== place[key];
  const sought = place.at === openingSeq ? null : place.at;
  const unturned = Object.entries(place.settings).filter(([key]) => !key.startsWith("page "));
  return {
    ...(differs("tab") && { query: "", mark: null, sought }),
    ...(["tab", "query", "mark"].some(differs) && { settings: Object.fromEntries(unturned) }),
  };
}

function move(changes) {
  Object.assign(place, changes);
  place.at = Math.min(Math.max(Math.trunc(place.at) || 1, 1), lastSeq);
  if ("at" in changes) place.sought = place.at;
  if (!entities.has(place.entity)) place.entity = place.step = null;
}

function readAddress() {
  const given = [...new URLSearchParams(location.hash.slice(1))];
  const own = Object.fromEntries(given.filter(([key]) => Object.hasOwn(OPENING, key)));
  const settings = Object.fromEntries(given.filter(([key]) => key.includes(" ")));
  move({ ...OPENING, ...own, step: own.step ? Number(own.step) : null, settings });
  if (!own.at) place.sought = null;
  lastGesture = null;
}

function address() {
  // The slider is left out at the end, so that a page that is written again shows its new end.
  const moved = Object.keys(OPENING).filter((key) => place[key] !== OPENING[key]);
  const parts = [...moved.map((key) => [key, place[key]]), ...Object.entries(place.settings)];
  return `#${new URLSearchParams(theme ? [...parts, ["theme", theme]] : parts)}`;
}

function rewriteAddress() {
  clearTimeout(addressTimer);
  addressTimer = null;
  history.replaceState(null, "", address());
}
