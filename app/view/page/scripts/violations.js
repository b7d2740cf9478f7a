// The Violations tab: what an audit found at the last event, rule by rule.

import { hasManuscript } from "canon.js";
import { diagnosticTexts, diagnostics } from "diagnostics.js";
import { counted, empty, h } from "dom.js";
import { folded } from "lists.js";
import { searched } from "place.js";
import { content, lastSeq } from "world.js";

const { violations, rules } = content;

// Only the owner may audit. Where there is a manuscript, its findings say more.
const isWanted = !content.observer && (violations.length > 0 || !hasManuscript);

export const violationsTab = isWanted && {
  name: "violations",
  label: "Violations",
  count: violations.length,
  draw,
  moment: () => lastSeq,
};

function draw() {
  if (!violations.length) return empty(`The audit at event ${lastSeq} found no violation.`);
  const found = searched(violations, diagnosticTexts);
  if (!found.length) return empty("No violation matches.");
  const groups = [...Map.groupBy(found, (each) => each.constraint ?? each.code)];
  const section = ([name, own]) => {
    const words = rules.find((rule) => rule.id === name)?.words ?? name;
    const heading = [h("b", null, words), h("span.muted", null, counted(own.length, "violation"))];
    const key = `violations ${name}`;
    return folded(key, heading, groups.length === 1, () => diagnostics(key, own));
  };
  return [h("p.byline", null, `From the audit at event ${lastSeq}.`), groups.map(section)];
}
