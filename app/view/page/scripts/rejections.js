// The Rejections tab: what was refused, and on what evidence.

import { diagnosticTexts, diagnostics } from "diagnostics.js";
import { empty, h } from "dom.js";
import { folded, paged } from "lists.js";
import { place, searched } from "place.js";
import { passage } from "prose.js";
import { byline } from "scene.js";
import { eventLink } from "values.js";
import { content } from "world.js";

const PAGE = 10;

const notes = content.rejections.map((note, index) => ({ ...note, key: `rejection ${index}` }));

export const rejectionsTab = { name: "rejections", label: "Rejections", count: notes.length, draw };

const textsOf = (note) => [note.by, note.transaction, ...note.diagnostics.flatMap(diagnosticTexts)];

function draw() {
  const found = searched(notes, textsOf);
  if (!found.length) return empty(notes.length ? "No rejection matches." : "Nothing was rejected.");
  const around = found.findLastIndex((note) => note.after_seq <= place.at);
  return paged(`rejections ${place.at}`, found, PAGE, (shown) => shown.map(rejection), around);
}

function rejection(note) {
  const { key, transaction } = note;
  return h(
    note.after_seq === place.at ? "article.card.current" : "article.card",
    null,
    h("h2.eyebrow", null, "Rejected after ", eventLink(note.after_seq, key)),
    byline(note),
    note.text && passage(note.text),
    diagnostics(key, note.diagnostics),
    transaction && folded(key, "The transaction", false, () => h("pre", null, transaction)),
  );
}
