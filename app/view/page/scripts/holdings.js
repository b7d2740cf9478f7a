// An entity's values in words, and those of others that lead to it, such as what it holds.

import { subjectLink } from "cast.js";
import { button, h } from "dom.js";
import { place } from "place.js";
import { sentenceAround } from "prose.js";
import { choose, question, standing, valueText } from "values.js";
import * as world from "world.js";

const NAMING = ["name", "aliases", "definition"];

/** Each is `{subject, step, value, holds}`, in the order in which they came to be so. */
export function holdingsOf(subject) {
  const concerns = ({ step, value }) =>
    step.entity === subject || world.referent(step.field, value) === subject;
  return [...world.entities.values()]
    .flatMap(({ steps }) => steps)
    .filter((step) => step.seq <= place.at && !NAMING.includes(step.field.name) && isTelling(step))
    .flatMap((step) => world.gainedBy(step).map((value) => ({ subject, step, value })))
    .filter(concerns)
    .map((holding) => ({ ...holding, holds: stillHolds(holding) }))
    .sort((a, b) => a.step.seq - b.step.seq);
}

/** A flag that is known never to have changed, such as being alive, tells nothing. */
const isTelling = ({ field, previous, to }) =>
  field.kind !== "bool" || previous || world.content.observer || field.default !== to;

function stillHolds({ subject, step, value }) {
  if (step.entity !== subject && !world.exists(step.entity, place.at)) return false;
  const latest = world.stepAt(step.entity, step.field.name, place.at);
  return world.timesIn(latest.to, value) > 0 && world.stepThatAdded(value, latest) === step;
}

export function holdingLine({ subject, step, value, holds }) {
  const { entity, field, seq } = step;
  const key = `holding ${entity.id} ${step.index} ${value}`;
  const named = (each) =>
    each === subject ? h("bdi", null, world.nameAt(each, place.at)) : subjectLink(each, key);
  const target = world.referent(field, value);
  const blanks = new Map([
    ["{subject}", named(entity)],
    ["{value}", target ? named(target) : h("bdi", null, inWords(field, value))],
  ]);
  const parts = wording(field, entity === subject).split(/({subject}|{value})/);
  const words = parts.map((part) => blanks.get(part) ?? part);
  const when = `${holds ? "since" : "from"} ${world.momentAt(seq)}`;
  const source = button(".link", key, () => choose(step), null, when);
  const said = [h("span.statement", null, words), standing(step), " "];
  return h(
    "li.detail",
    { "data-row": "" },
    h("p", null, said, h("span.byline", null, source)),
    step.span && sentenceAround(world.eventAt(seq), step.span),
  );
}

const inWords = (field, value) =>
  typeof value === "boolean" ? (value ? "yes" : "no") : valueText(field, value, place.at);

function wording(field, isOwn) {
  if (field.kind === "bool" && field.ask) return `${question(field, "{subject}")} {value}`;
  return field.says ?? `${isOwn ? "" : "{subject} · "}${field.name.replaceAll("_", " ")}: {value}`;
}
