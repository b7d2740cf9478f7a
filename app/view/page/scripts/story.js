// The Story tab: the events in order, to read through.

import { callTexts } from "calls.js";
import { button, empty, h } from "dom.js";
import { paged } from "lists.js";
import { go, place, searched } from "place.js";
import { scene } from "scene.js";
import { content, nameAt } from "world.js";

const PAGE = 20;

export const storyTab = {
  name: "story",
  label: !content.book && content.events.some((event) => event.text) ? "Story" : "Log",
  draw,
};

function draw() {
  const events = searched(content.events, textsOf);
  if (!events.length) return empty("No event matches.");
  const around = events.findLastIndex((event) => event.seq <= place.at);
  // With the slider in its name, the list forgets a turned page when the slider moves.
  return paged(`story ${place.at}`, events, PAGE, (shown) => shown.map(entry), around);
}

function textsOf({ text, instruction, by, id, operation, calls, steps, seq }) {
  const touched = steps.flatMap(({ entity }) => [entity.id, nameAt(entity, seq)]);
  return [text, instruction, by, id, operation].concat(calls.flatMap(callTexts), touched);
}

function entry(event) {
  const { seq } = event;
  const isCurrent = seq === place.at;
  const attributes = { "aria-label": `Go to event ${seq}`, "aria-current": isCurrent };
  const marker = button(".link.seq", `story ${seq}`, () => go({ at: seq }), attributes, seq);
  return h(
    isCurrent ? "article.entry.current" : "article.entry",
    null,
    marker,
    h("div", null, scene(event)),
  );
}
