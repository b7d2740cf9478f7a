// What was refused, and on what evidence: all of it in a tab, and each beside the event before it.

import { byline } from "byline.js";
import { hasManuscript } from "canon.js";
import { diagnosticTexts, diagnostics } from "diagnostics.js";
import { counted, empty, h } from "dom.js";
import { folded, paged } from "lists.js";
import { go, place, searched } from "place.js";
import { passage } from "prose.js";
import { eventLink } from "values.js";
import { content, lastSeq } from "world.js";

const PAGE = 10;

const notes = content.rejections.map((note, index) => ({ ...note, key: `rejection ${index}` }));
const textsOf = (note) => [note.by, note.transaction, ...note.diagnostics.flatMap(diagnosticTexts)];

export const rejectionsTab = (notes.length > 0 || !hasManuscript) && {
  name: "rejections",
  label: "Rejections",
  count: notes.length,
  draw,
  moment: () => lastSeq,
};

export function openRejection(index) {
  go({ tab: "rejections", at: notes[index].after_seq, mark: notes[index].key, query: "" });
}

export function rejectionsAfter(seq) {
  const own = notes.filter((note) => note.after_seq === seq);
  const heading = h("span.refused", null, `then ${counted(own.length, "rejection")}`);
  const draw = () => paged(`rejections ${seq}`, own, 1, ([note]) => rejection(note));
  return own.length > 0 && folded(`rejections ${seq}`, heading, false, draw);
}

function draw() {
  const found = searched(notes, textsOf);
  if (!found.length) return empty(notes.length ? "No rejection matches." : "Nothing was rejected.");
  const around = found.findIndex(({ key }) => key === place.mark);
  return paged("rejections", found, PAGE, (shown) => shown.map(card), around);
}

function card(note) {
  const heading = h("h2.eyebrow", null, "Rejected after ", eventLink(note.after_seq, note.key));
  return h(
    note.key === place.mark ? "article.card.current" : "article.card",
    null,
    heading,
    rejection(note),
  );
}

function rejection(note) {
  const { key, text, transaction } = note;
  return [
    byline(note),
    text && passage(text),
    diagnostics(key, note.diagnostics, note.after_seq),
    transaction && folded(key, "The transaction", false, () => h("pre", null, transaction)),
  ];
}
