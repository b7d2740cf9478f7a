// A diagnostic with its evidence, as the compiler gave it.

import { badge, h } from "dom.js";
import { paged } from "lists.js";
import { entityLink, eventLink } from "values.js";
import { entities, lastSeq } from "world.js";

const PAGE = 20;

export const diagnosticTexts = (found) => [found.code, found.constraint, found.message, found.help];

/** A name in one opens its entity at `seq`, the event of which it speaks. */
export function diagnostics(key, list, seq = lastSeq) {
  const draw = (shown) => shown.map((found, n) => diagnostic(`${key} ${n}`, found, seq));
  return paged(key, list, PAGE, draw);
}

function diagnostic(key, found, seq) {
  const entity = entities.get(found.object);
  const code = (text) => h("code", null, text);
  const link = (named, name) => entityLink(named, seq, `${key} ${name}`, { travels: true });
  const shown = (value, name) => {
    const named = entities.get(value);
    if (named) return [link(named, name), " ", code(named.id)];
    return code(JSON.stringify(value));
  };
  const literal = (name) => name in found && shown(found[name], name);
  const values = Object.entries(found.values ?? {}).map(([part, value]) =>
    h("p", null, code(part), " = ", shown(value, `value ${part}`)),
  );
  const field = found.field && [" · ", h("bdi.field", null, found.field)];
  const evidence = [
    ["action", found.action && code(found.action)],
    ["about", entity && [link(entity, "about"), field]],
    // Where a rule forbids a value, `expected` holds that value, which would read as agreement.
    ["expected", found.expected !== found.actual && literal("expected")],
    ["actual", literal("actual")],
    ["values", values.length > 0 && values],
    ["set by", found.set_by && origin(key, found.set_by)],
    ["at", found.path && code(found.path)],
    ["in", found.file && h("bdi", null, [found.file, found.line].filter(Boolean).join(", line "))],
  ].filter(([, detail]) => detail);
  const rows = evidence.map(([term, detail]) => [h("dt", null, term), h("dd", null, detail)]);
  return h(
    `div.diagnostic.${found.severity}`,
    null,
    h("p", null, badge(found.severity, found.constraint ?? found.code), " ", found.message),
    found.help && h("p.advice", null, found.help),
    h("dl.facts", null, rows),
  );
}

function origin(key, { seq, by, quote }) {
  return [eventLink(seq, key), ", ", h("bdi", null, by), quote && [": ", h("q", null, quote)]];
}
