// One event: who made it, its text, and what it did.

import { diagnostics } from "diagnostics.js";
import { button, counted, h } from "dom.js";
import { paged } from "lists.js";
import { go, place } from "place.js";
import { passage } from "prose.js";
import { entityLink, eventLink, stepButton } from "values.js";
import { content, entities, eventAt } from "world.js";

const PAGE = 10;
const KINDS = { init: "The world begins", evolve: "The domain changes" };

export function drawScene() {
  const event = eventAt(place.at);
  const count = content.rejections.filter((note) => note.after_seq === event.seq).length;
  const open = () => go({ tab: "rejections", query: "" });
  const label = `then ${counted(count, "rejection")}`;
  return [
    h("h2.eyebrow", null, `Event ${event.seq}`),
    scene(event),
    count > 0 && button(".link.error", "rejections", open, null, label),
  ];
}

export function byline({ by, time, operation, id }) {
  const when = new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const parts = [operation, id, `by ${by}`].filter(Boolean);
  const told = parts.map((part) => [h("bdi", null, part), " · "]);
  return h("p.byline", null, told, h("time", { datetime: time, title: time }, when));
}

export function scene(event) {
  const key = `event ${event.seq}`;
  return [
    byline(event),
    KINDS[event.kind] && h("p.prose", null, KINDS[event.kind], "."),
    event.as_of != null && h("p.byline", null, "A flashback to ", eventLink(event.as_of, key)),
    event.instruction && h("p.byline", null, "Asked: ", h("q", null, event.instruction)),
    event.text && passage(event.text, event.steps),
    effect(key, event),
    diagnostics(`${key} warnings`, event.warnings),
  ];
}

function effect(key, event) {
  const whole = (ids, verb) => Object.keys(ids).map((id) => ({ entity: entities.get(id), verb }));
  const items = whole(event.creates, "created").concat(event.steps, whole(event.deletes, "deleted"));
  const line = (item) => {
    const what = item.verb ? h("span.field", null, item.verb) : stepButton(item);
    const who = entityLink(item.entity, event.seq, `${key} ${item.verb ?? item.index}`);
    return h("li", { "data-row": "" }, who, " ", what);
  };
  return paged(key, items, PAGE, (shown) => h("ul.changes", { "data-grid": "" }, shown.map(line)));
}
