// Who submitted something, and when.

import { h } from "dom.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function byline({ by, time, operation, id, origin }) {
  const parts = [origin ?? operation, id, `by ${by}`].filter(Boolean);
  const told = parts.map((part) => [h("bdi", null, part), " · "]);
  const date = h("time", { datetime: time, title: time }, when.format(new Date(time)));
  return h("p.byline", null, told, date);
}
