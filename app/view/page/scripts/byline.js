// Who submitted something, and when.

import { h } from "dom.js";

const when = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

export function byline({ by, time, operation, id, origin }) {
  const parts = [origin ?? operation, id, `by ${by}`].filter(Boolean);
  const told = parts.map((part, position) => [position > 0 && " · ", h("bdi", null, part)]);
  // A role or a character is not told the time of another's event.
  const date = time && h("time", { datetime: time, title: time }, when.format(new Date(time)));
  return h("p.byline", null, told, date && [" · ", date]);
}
