// Long things are drawn a page or a fold at a time, which is what keeps a large world quick.

import { button, byKey, h, number } from "dom.js";
import { recall, remember } from "place.js";

/** `draw` gets one page of `items`. It is that of item `around`, until the reader turns it. */
export function paged(name, items, size, draw, around = 0) {
  const key = `page ${name}`;
  const home = Math.max(around, 0);
  const [turned, from = 0] = recall(key)?.split("@").map(Number) ?? [];
  const lastPage = Math.max(Math.ceil(items.length / size) - 1, 0);
  const wanted = from === home && turned > 0 ? turned - 1 : home / size;
  const page = Math.min(Math.floor(Math.max(wanted, 0)), lastPage);
  const shown = items.slice(page * size, (page + 1) * size);
  if (!lastPage) return draw(shown);

  const turn = (symbol, label, to) => {
    const attributes = { "aria-label": label, "aria-disabled": to === page };
    const open = () => to !== page && turnTo(key, home ? `${to + 1}@${home}` : `${to + 1}`);
    return button(".control", `${key} ${label}`, open, attributes, symbol);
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
  return [h("div.top", { "data-key": key, tabindex: -1 }), draw(shown), pager];
}

/** A page is read from its top. The focus goes there too, if that takes the pager out of sight. */
function turnTo(key, page) {
  const region = document.activeElement.closest("[id]") ?? document;
  remember({ [key]: page });
  const top = byKey(region, key) ?? byKey(document, key);
  top.scrollIntoView({ block: "nearest" });
  if (document.activeElement.getBoundingClientRect().bottom > innerHeight) top.focus();
}

/** Remember a new order or filter for the list `name`, which is then read from its first page. */
export function rearrange(name, changes, gesture = null) {
  remember({ ...changes, [`page ${name}`]: null }, gesture);
}

/** A heading that opens and closes. `draw` is called only while it is open. */
export function folded(name, heading, isOpenAtFirst, draw) {
  const key = `fold ${name}`;
  const isOpen = recall(key) ? recall(key) === "open" : isOpenAtFirst;
  const flip = () => remember({ [key]: isOpen ? "closed" : "open" });
  const toggle = button(".toggle", key, flip, { "aria-expanded": isOpen }, heading);
  return h("section.fold", null, toggle, isOpen && draw());
}

/** A menu of `[value, label]` that narrows the list `name`. It is remembered under `key`. */
export function menu(name, key, label, options) {
  const option = ([value, text]) =>
    h("option", { value, selected: value === recall(key) ? "" : null }, text);
  const onchange = ({ target }) => rearrange(name, { [key]: target.value }, key);
  return h("select", { "data-key": key, "aria-label": label, onchange }, options.map(option));
}

/** A row of buttons, of which one may be pressed. Each is `{label, count, isPressed, press}`. */
export function pills(name, choices) {
  const pill = ({ label, count, isPressed, press }) => {
    const tally = count != null && [" ", h("span.muted", null, number(count))];
    const attributes = { "aria-pressed": isPressed };
    return button(".control.pill", `${name} ${label}`, press, attributes, label, tally);
  };
  return h("div.pills", { "data-grid": "" }, choices.map(pill));
}
