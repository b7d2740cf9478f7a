// One event: who made it, its text, and what it did.

import { byline } from "byline.js";
import { callsAndDice } from "calls.js";
import { diagnostics } from "diagnostics.js";
import { h } from "dom.js";
import { paged } from "lists.js";
import { place } from "place.js";
import { passage } from "prose.js";
import { rejectionsAfter } from "rejections.js";
import { causeOf, entityLink, eventLink, lifeWords, stepButton } from "values.js";
import { entities, eventAt } from "world.js";

const PAGE = 10;
const KINDS = { init: "The world begins", evolve: "The domain changes" };

export function drawScene() {
  const seq = place.at;
  return [h("h2.eyebrow", null, `Event ${seq}`), scene(eventAt(seq)), rejectionsAfter(seq)];
}

export function scene(event) {
  const key = `event ${event.seq}`;
  return [
    byline(event),
    KINDS[event.kind] && h("p.prose", null, KINDS[event.kind], "."),
    event.as_of != null && h("p.byline", null, "A flashback to ", eventLink(event.as_of, key)),
    event.instruction && h("p.byline", null, "Asked: ", h("q", null, event.instruction)),
    event.text && passage(event.text, event.steps),
    callsAndDice(key, event),
    effect(key, event),
    diagnostics(`${key} warnings`, event.warnings, event.seq),
  ];
}

export function effect(key, event) {
  const whole = (ids, verb, causes) =>
    Object.keys(ids).map((id) => ({ entity: entities.get(id), verb, cause: causes?.[id] }));
  const items = whole(event.creates, "created", event.created_by).concat(
    event.steps,
    whole(event.deletes, "deleted", event.deleted_by),
  );
  const line = (item) => {
    const what = item.verb ? lifeWords(item.verb) : stepButton(item);
    const who = entityLink(item.entity, event.seq, `${key} ${item.verb ?? item.index}`);
    return h("li", { "data-row": "" }, who, " ", what, causeOf(item));
  };
  return paged(key, items, PAGE, (shown) => h("ul.changes", { "data-grid": "" }, shown.map(line)));
}
