// The Rules tab: the domain's actions, triggers, derived fields and constraints, and their record.

import { badge, counted, empty, h, number } from "dom.js";
import { folded } from "lists.js";
import { searched } from "place.js";
import { content, lastSeq } from "world.js";

export const rulesTab = { name: "rules", label: "Rules", draw, moment: () => lastSeq };

const SECTIONS = [
  { heading: "Actions", entries: content.actions, record: ofAction },
  { heading: "Triggers", entries: content.triggers, record: ofTrigger },
  { heading: "Derived fields", entries: content.derived, record: () => [] },
  { heading: "Constraints", entries: content.rules, record: ofConstraint },
].filter(({ entries }) => entries.length);

const textsOf = ({ id, words, source }) => [id, words, ...source.map(([, text]) => text)];

function draw() {
  const sections = SECTIONS.map(section).filter(Boolean);
  if (!sections.length) return empty(SECTIONS.length ? "No rule matches." : "There are no rules.");
  return [h("p.byline", null, `The domain at event ${lastSeq}.`), sections];
}

function section({ heading, entries, record }) {
  const found = searched(entries, textsOf);
  const title = [h("b", null, heading), h("span.muted", null, number(found.length))];
  const lines = () => found.map((entry) => line(entry, record(entry)));
  const list = () => h("ul.rules", null, lines());
  return found.length > 0 && folded(`rules ${heading}`, title, true, list);
}

function line({ id, words, source }, badges) {
  const title = h("p.prose", { dir: "auto" }, words ?? id);
  const rows = source.map(([label, text]) => [
    h("dt", null, label),
    h("dd", null, h("pre", null, text)),
  ]);
  return h(
    "li",
    null,
    h("div", null, title, words != null && h("code.muted", null, id)),
    h("div", null, badges),
    h("dl.facts", null, rows),
  );
}

const tally = (tone, count, noun, rest = "") =>
  count > 0 && badge(tone, counted(count, noun) + rest);

function rejections(isOwn) {
  const rejects = (note) => note.diagnostics.some((d) => isOwn(d) && d.severity === "error");
  return tally("plain", content.rejections.filter(rejects).length, "rejection");
}

function ofAction({ id }) {
  const calls = content.events.flatMap(({ calls }) => calls.filter(({ name }) => name === id));
  return [rejections((found) => found.action === id), tally("plain", calls.length, "call")];
}

function ofTrigger({ id }) {
  const causesOf = ({ changes, created_by = {}, deleted_by = {} }) =>
    changes.map(({ cause }) => cause).concat(Object.values(created_by), Object.values(deleted_by));
  const fired = content.events.filter((event) => causesOf(event).includes(`trigger ${id}`));
  return fired.length > 0 && badge("plain", `fired in ${counted(fired.length, "event")}`);
}

function ofConstraint(rule) {
  const isOwn = (found) => found.constraint === rule.id;
  const warned = content.events.filter((event) => event.warnings.some(isOwn));
  return [
    rejections(isOwn),
    tally("warning", warned.length, "event", " admitted with a warning"),
    standing(rule, content.violations.filter(isOwn).length),
  ];
}

/** An audit cannot see a rule about changes, so such a rule is never said to hold. */
function standing(rule, violations) {
  if (!rule.enforced) return badge("plain", "not enforced");
  if (violations) return badge(rule.severity, counted(violations, "violation"));
  return rule.audited ? badge("good", "holds") : badge("plain", "checked on each transaction");
}
