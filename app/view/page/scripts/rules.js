// The Rules tab: each constraint, and what is known of it.

import { badge, counted, empty, h } from "dom.js";
import { searched } from "place.js";
import { content, lastSeq } from "world.js";

export const rulesTab = { name: "rules", label: "Rules", draw, moment: () => lastSeq };

function draw() {
  const rules = searched(content.rules, (rule) => [rule.id, rule.words]);
  if (!rules.length)
    return empty(content.rules.length ? "No rule matches." : "There are no rules.");
  return [
    h("p.byline", null, `The domain at event ${lastSeq}.`),
    h("ul.rules", null, rules.map(line)),
  ];
}

function line(rule) {
  const isOwn = (found) => found.constraint === rule.id;
  const rejects = (note) => note.diagnostics.some((d) => isOwn(d) && d.severity === "error");
  const rejected = content.rejections.filter(rejects).length;
  const warned = content.events.filter((event) => event.warnings.some(isOwn)).length;
  const badges = [
    rejected > 0 && badge("plain", counted(rejected, "rejection")),
    warned > 0 && badge("warning", `${counted(warned, "event")} admitted with a warning`),
    standing(rule, content.violations.filter(isOwn).length),
  ];
  const words = h("p.prose", { dir: "auto" }, rule.words ?? rule.id);
  const named = h("div", null, words, h("code.muted", null, rule.id));
  return h("li", null, named, h("div", null, badges));
}

/** An audit cannot see a rule about changes, so such a rule is never said to hold. */
function standing(rule, violations) {
  if (!rule.enforced) return badge("plain", "not enforced");
  if (violations) return badge(rule.severity, counted(violations, "violation"));
  return rule.audited ? badge("good", "holds") : badge("plain", "checked on each transaction");
}
