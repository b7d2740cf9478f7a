// What an event asked to have done, and the dice that it met.

import { h } from "dom.js";
import { paged } from "lists.js";
import { entityLink } from "values.js";
import { entities } from "world.js";

const PAGE = 10;

export const callTexts = ({ name, args }) => [name, ...args.flatMap(([, values]) => values)];

export function callsAndDice(key, { calls, rolls = [], seq }) {
  const lines = [
    ...calls.map((each, position) => () => call(`${key} call ${position}`, each, seq)),
    ...rolls.map((each) => () => roll(each)),
  ];
  const draw = (shown) =>
    h(
      "ul.calls",
      { "data-grid": "" },
      shown.map((line) => line()),
    );
  return lines.length > 0 && paged(`${key} calls`, lines, PAGE, draw);
}

function call(key, { name, args }, seq) {
  const value = (text, at) =>
    entities.has(text) ? entityLink(entities.get(text), seq, at) : h("bdi", null, text);
  const argument = ([param, values]) => [
    " ",
    h("bdi.field", null, param),
    " ",
    values.map((text, n) => [n > 0 && ", ", value(text, `${key} ${param} ${n}`)]),
    !values.length && "—",
  ];
  return h("li", { "data-row": "" }, h("b", null, name), args.map(argument));
}

function roll({ dice, faces, total }) {
  const thrown = h("span.field", null, ` (${faces.join(", ")})`);
  return h(
    "li",
    null,
    h("span.field", null, "rolled "),
    h("bdi", null, `${dice} = ${total}`),
    thrown,
  );
}
