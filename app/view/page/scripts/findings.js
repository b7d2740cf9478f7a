// The Findings tab: each continuity error, with its passage beside the one that it contradicts.

import { findings, hasManuscript, placeLink, quotation, sections } from "canon.js";
import { badge, counted, empty, h, number } from "dom.js";
import { paged, pills, rearrange } from "lists.js";
import { recall, searched } from "place.js";
import { content, lastSeq } from "world.js";

const PAGE = 10;
const KINDS = {
  trait: "Trait",
  relation: "Relation",
  whereabouts: "Whereabouts",
  object: "Object",
  knowledge: "Knowledge",
  time: "Time",
  name: "Name",
  event: "Retelling",
  constraint: "Rule",
  unsure: "Unsure",
  "not-read": "Not read",
};

export const findingsTab = hasManuscript && {
  name: "findings",
  label: "Findings",
  count: findings.length,
  isWide: true,
  draw,
  moment: () => lastSeq,
};

const kindOf = ({ kind, code }) => KINDS[code] ?? KINDS[kind] ?? "Contradiction";
const textsOf = (found) => [
  found.id,
  kindOf(found),
  found.message,
  found.quote,
  found.against?.quote,
];

function draw() {
  if (!findings.length) return [scope(), empty("No contradiction was found.")];
  const kind = recall("findings kind");
  const found = searched(findings, textsOf).filter((each) => !kind || kindOf(each) === kind);
  const list = paged("findings", found, PAGE, (shown) => shown.map(card));
  return [scope(), kinds(kind), found.length ? list : empty("No finding matches.")];
}

/** What was checked, so that silence about the rest is not taken for a clean bill. */
function scope() {
  const origin = content.story.after === null ? "manuscript" : "draft";
  const own = sections.filter((section) => section.origin === origin);
  const unchecked = own.filter((section) => !section.checked).length;
  const gap = `${number(unchecked)} of ${counted(own.length, "section")} had no full check.`;
  return h(
    "p.lead",
    null,
    `A model read the ${origin}, and makes mistakes: take a finding as a place to look. `,
    unchecked > 0 && badge("warning", gap),
  );
}

function kinds(chosen) {
  const pill = (label, own, kind) => {
    const press = () => rearrange("findings", { "findings kind": kind });
    return { label, count: own.length, isPressed: kind === chosen, press };
  };
  const each = [...Map.groupBy(findings, kindOf)].map(([kind, own]) => pill(kind, own, kind));
  return each.length > 1 && pills("kind", [pill("All", findings, null), ...each]);
}

function card(found) {
  const sides = [side(found, "Here", found.at, found, true), against(found, true)];
  return h(
    `article.card.finding.${found.severity}`,
    null,
    headline(found),
    h("div.sides", null, sides),
    dismissal(found),
  );
}

/** A finding as it stands in the margin of its own passage. */
export function marginNote(found) {
  const attributes = { "data-key": `note ${found.index}`, tabindex: -1 };
  const parts = [headline(found), against(found, false), dismissal(found)];
  return h(`div.card.finding.${found.severity}`, attributes, parts);
}

function headline(found) {
  const name = badge(found.severity, `${found.index + 1} · ${kindOf(found)}`);
  return h("p.headline", null, name, " ", h("span", { dir: "auto" }, found.message));
}

const against = (found, context) =>
  found.against && side(found, "Against", found.against_at, found.against, context);

/** A side with no place in the text is a value, which its `quote` puts in words. */
function side(found, name, at, { quote, line }, context) {
  const unlinked = line ? `line ${line}` : "what is on record";
  const where = at ? placeLink(at, `finding ${found.index} ${name}`) : unlinked;
  const words = at ? quotation(at, { context }) : h("blockquote.quotation", { dir: "auto" }, quote);
  return h(`div.side.${name.toLowerCase()}`, null, h("p.eyebrow", null, name, " · ", where), words);
}

function dismissal({ id, code }) {
  const command = h("code.command", null, `${content.story.dismiss} ${id}`);
  return code !== "not-read" && h("p.byline", null, "No error? ", command);
}
