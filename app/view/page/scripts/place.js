// Where the reader is. The address keeps it, so that a reload or a link comes back to it.

import { entities, lastSeq } from "world.js";

const ADDRESS_DELAY_MS = 200;

/**
 * `step` indexes the chosen entity's history, and `node` is a path in a book's tree.
 * `revision` counts the changes to `remembered`.
 */
export const place = {
  tab: null,
  at: lastSeq,
  entity: null,
  step: null,
  node: null,
  query: "",
  revision: 0,
};

const remembered = new Map();
let redraw;
let addressTimer;

export function go(changes) {
  Object.assign(place, changes);
  place.at = Math.min(Math.max(Math.trunc(place.at) || 1, 1), lastSeq);
  if (!entities.has(place.entity)) place.entity = place.step = null;
  redraw();
  // Browsers limit how often the address may change, and a dragged slider would pass the limit.
  clearTimeout(addressTimer);
  addressTimer = setTimeout(writeAddress, ADDRESS_DELAY_MS);
}

/** For what is too small for the address: a page number, a sort order, an open fold. */
export const recall = (key, otherwise) => remembered.get(key) ?? otherwise;

export function remember(key, value) {
  remembered.set(key, value);
  go({ revision: place.revision + 1 });
}

export function start(onChange) {
  redraw = onChange;
  addEventListener("hashchange", readAddress);
  readAddress();
}

const fold = (text) => text.normalize().toLowerCase();

/** The items for which one of `textsOf(item)` holds what is in the search box. */
export function searched(items, textsOf) {
  const wanted = fold(place.query.trim());
  if (!wanted) return items;
  return items.filter((item) => textsOf(item).some((text) => text && fold(text).includes(wanted)));
}

function readAddress() {
  const given = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { tab = null, at = lastSeq, entity = null, step = null, node = null, query = "" } = given;
  go({ tab, at: Number(at), entity, step: step && Number(step), node, query });
}

function writeAddress() {
  const { tab, entity, step, node, query } = place;
  // Left out at the end, so that reloading a page that was written again shows its new end.
  const at = place.at < lastSeq ? place.at : null;
  const parts = Object.entries({ tab, at, entity, step, node, query }).filter(
    ([, v]) => v || v === 0,
  );
  history.replaceState(null, "", `#${new URLSearchParams(parts)}`);
}
