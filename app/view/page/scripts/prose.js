// An event's text, with the quotes that its changes rest on marked in it.

import { h } from "dom.js";

const sentences = new Intl.Segmenter(undefined, { granularity: "sentence" });

/** The log counts code points, and JavaScript counts UTF-16 units. */
function inUnits(text, spans) {
  if (!/[\ud800-\udbff]/.test(text)) return spans;
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return spans.map((span) => span.map((point) => offsets[point]));
}

function marked(text, spans, start = 0, end = text.length) {
  const parts = [];
  for (const [from, to] of spans.toSorted((a, b) => a[0] - b[0])) {
    if (to <= start) continue;
    parts.push(text.slice(start, from), h("mark", null, text.slice(Math.max(start, from), to)));
    start = to;
  }
  return [parts, text.slice(start, end)];
}

export function passage(text, steps = []) {
  const spans = inUnits(text, steps.map((step) => step.span).filter(Boolean));
  return h("p.prose", { dir: "auto" }, marked(text, spans));
}

/** The whole sentences that a quote touches. */
export function sentenceAround(text, span) {
  const [[from, to]] = inUnits(text, [span]);
  // A hard-wrapped line is not a sentence.
  const segments = sentences.segment(text.replace(/(?<!\n)\n(?!\r?\n)|\r/g, " "));
  const [first, last] = [segments.containing(from), segments.containing(to - 1)];
  const end = last.index + last.segment.trimEnd().length;
  return h("blockquote.prose", { dir: "auto" }, marked(text, [[from, to]], first.index, end));
}
