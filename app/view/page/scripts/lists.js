// Long things are drawn a page or a fold at a time, which is what keeps a large world quick.

import { button, h, number } from "dom.js";
import { place, recall, remember } from "place.js";

/** `draw` gets one page of `items`. Until the reader turns it, it is the page of item `around`. */
export function paged(name, items, size, draw, around = 0) {
  const key = `page ${name} ${place.query}`;
  const lastPage = Math.max(Math.ceil(items.length / size) - 1, 0);
  const page = Math.min(recall(key, Math.floor(Math.max(around, 0) / size)), lastPage);
  const shown = items.slice(page * size, (page + 1) * size);
  if (!lastPage) return draw(shown);

  const turn = (symbol, label, to) => {
    const attributes = { "aria-label": label, "aria-disabled": to === page };
    return button(".control", `${key} ${label}`, () => remember(key, to), attributes, symbol);
  };
  const range = `${number(page * size + 1)}–${number(page * size + shown.length)}`;
  const pager = h(
    "div.pager",
    { "data-grid": "" },
    h("span.muted", null, `${range} of ${number(items.length)}`),
    turn("«", "First page", 0),
    turn("‹", "Previous page", Math.max(page - 1, 0)),
    turn("›", "Next page", Math.min(page + 1, lastPage)),
    turn("»", "Last page", lastPage),
  );
  return [draw(shown), pager];
}

/** A heading that opens and closes. `draw` is called only while it is open. */
export function folded(name, heading, isOpenAtFirst, draw) {
  const key = `fold ${name}`;
  const isOpen = recall(key, isOpenAtFirst);
  const flip = () => remember(key, !isOpen);
  const toggle = button(".toggle", key, flip, { "aria-expanded": isOpen }, heading);
  return h("section.fold", null, toggle, isOpen && draw());
}
