// A detail of a story, with the words that state it.

import { findingsAt, placeLink, quotation } from "canon.js";
import { h } from "dom.js";
import { place } from "place.js";
import { eventLink } from "values.js";
import { entities, nameAt } from "world.js";

export function detailTexts({ statement, at }) {
  return [statement, at?.section.text.slice(...at.span)];
}

export function detailLine(key, detail, { isQuoted = true } = {}) {
  const { id, statement, at, successor } = detail;
  const speaker = entities.get(detail.speaker);
  const isPast = successor?.seq <= place.at;
  const notes = [
    sourceOf(detail, `${key} ${id}`),
    speaker && ["so says ", h("bdi", null, nameAt(speaker, place.at))],
    isPast && ["no longer so from ", sourceOf(successor, `${key} ${id} later`)],
    ...(at ? findingsAt(at) : []).filter((found) => found.at).map((found) => query(key, found)),
  ].filter(Boolean);
  return h(
    isPast ? "li.detail.past" : "li.detail",
    { "data-row": "" },
    h(
      "p",
      null,
      h("span.statement", { dir: "auto" }, statement),
      " ",
      h("span.byline", null, notes.flatMap((note) => [" · ", note]).slice(1)),
    ),
    isQuoted && at && quotation(at),
  );
}

const sourceOf = ({ at, seq }, key) => (at ? placeLink(at, key) : eventLink(seq, key));

function query(key, found) {
  const label = h(
    `span.badge.${found.severity}`,
    { title: found.message },
    `finding ${found.index + 1}`,
  );
  return placeLink(found.at, `${key} query`, label);
}
