// The Story tab: the events in order, to read through.

import { callTexts } from "calls.js";
import { sections } from "canon.js";
import { button, empty, h } from "dom.js";
import { paged } from "lists.js";
import { go, place, searched } from "place.js";
import { scene } from "scene.js";
import { valueText } from "values.js";
import { content, entities, nameAt } from "world.js";

const PAGE = 20;

const hasOtherText = content.book || sections.some(({ origin }) => origin === "manuscript");

export const storyTab = {
  name: "story",
  label: !hasOtherText && content.events.some((event) => event.text) ? "Story" : "Log",
  draw,
};

function draw() {
  const events = searched(content.events, textsOf);
  if (!events.length) return empty("No event matches.");
  const around = events.findLastIndex((event) => event.seq <= place.sought);
  return paged("story", events, PAGE, (shown) => shown.map(entry), around);
}

function textsOf({ text, instruction, by, id, operation, origin, calls, seq, ...effect }) {
  const whole = Object.keys({ ...effect.creates, ...effect.deletes }).map((i) => entities.get(i));
  const touched = [...whole, ...effect.steps.map((step) => step.entity)];
  const changed = ({ field, from, to, cause }) => {
    const values = [from, to].filter((value) => value !== null);
    return [field.name, cause, ...values, ...values.map((value) => valueText(field, value, seq))];
  };
  return [text, instruction, by, id, operation, origin].concat(
    calls.flatMap(callTexts),
    touched.flatMap((entity) => [entity.id, nameAt(entity, seq)]),
    effect.steps.flatMap(changed),
  );
}

function entry(event) {
  const { seq } = event;
  const isCurrent = seq === place.at;
  const attributes = { "aria-label": `Go to event ${seq}`, "aria-current": isCurrent };
  const marker = button(".link.seq", `story ${seq}`, () => go({ at: seq }), attributes, seq);
  return h(
    seq === place.sought ? "article.entry.current" : "article.entry",
    null,
    marker,
    h("div", null, scene(event)),
  );
}
