// A text, with the words that something rests on marked in it.

import { h } from "dom.js";

/** Gives what converts a span: the log counts code points, and JavaScript counts UTF-16 units. */
export function unitsIn(text) {
  if (!/[\ud800-\udbff]/.test(text)) return (span) => span;
  const offsets = [0];
  for (const character of text) offsets.push(offsets.at(-1) + character.length);
  return (span) => span.map((point) => offsets[point]);
}

/** Part of a text. Each of `marks` is `{span, draw}`, and without `draw` is highlighted. */
export function marked(text, marks, start = 0, end = text.length) {
  const parts = [];
  for (const { span, draw } of marks.toSorted((a, b) => a.span[0] - b.span[0])) {
    const [from, to] = [Math.max(start, span[0]), Math.min(end, span[1])];
    if (to <= from) continue;
    const words = text.slice(from, to);
    parts.push(text.slice(start, from), draw ? draw(words) : h("mark", null, words));
    start = to;
  }
  return [parts, text.slice(start, end)];
}

export function passage(text, steps = []) {
  const inUnits = unitsIn(text);
  const marks = steps.filter((step) => step.span).map((step) => ({ span: inUnits(step.span) }));
  return h("p.prose", { dir: "auto" }, marked(text, marks));
}

/** The span of those of the engine's `sentences` that a span touches. */
export function widened(sentences, [from, to]) {
  const touched = sentences.filter(([start, end]) => start < to && end > from);
  return [touched[0][0], touched.at(-1)[1]];
}

/** The whole sentences of an event's text that a quote touches. */
export function sentenceAround({ text, sentences }, span) {
  const inUnits = unitsIn(text);
  const shown = marked(text, [{ span: inUnits(span) }], ...inUnits(widened(sentences, span)));
  return h("blockquote.prose", { dir: "auto" }, shown);
}
