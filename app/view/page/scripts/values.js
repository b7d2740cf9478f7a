// How values, entities and changes look, and where a click on each leads.

import { badge, button, h } from "dom.js";
import { go, place } from "place.js";
import { content, members, nameAt, referent, stepThatAdded, timesIn } from "world.js";

const MEMBERS_SHOWN = 12;
const STANDING_TONES = {
  planned: "plain",
  follows: "plain",
  confirmed: "good",
  unconfirmed: "warning",
};

export function valueText(field, value, seq) {
  if (value == null) return "—";
  if (Array.isArray(value)) return value.map((m) => valueText(field, m, seq)).join(", ") || "—";
  const entity = referent(field, value);
  return entity ? nameAt(entity, seq) : value === "" ? '""' : String(value);
}

export const isChosen = (step) => place.entity === step.entity.id && place.step === step.index;
export const choose = (step) => go({ entity: step.entity.id, step: step.index });

/** It has the name that the entity had at `seq`. With `travels`, it opens it at that event too. */
export function entityLink(entity, seq = place.at, key = "", { travels = false } = {}) {
  const open = () => go({ entity: entity.id, step: null, ...(travels && { at: seq }) });
  const attributes = { title: entity.id, dir: "auto" };
  return button(".entity", `${key} ${entity.id}`, open, attributes, nameAt(entity, seq));
}

export function eventLink(seq, key = "") {
  return button(".link", `${key} event ${seq}`, () => go({ at: seq }), null, `event ${seq}`);
}

/** The value that a step left. A click shows its evidence; in a set, each member has its own. */
export function valueButtons(step, most = MEMBERS_SHOWN) {
  if (!step) return h("span.muted", null, "—");
  const { entity, field, to } = step;
  const draw = (classes, value, source, nth = 1) => {
    const text = valueText(field, value, place.at);
    const key = `value ${entity.id} ${field.name} ${classes === ".member" ? value : ""} ${nth}`;
    const attributes = { dir: "auto", title: value, "aria-current": isChosen(source) };
    const fresh = source.seq === place.at && source.seq > entity.created ? ".fresh" : "";
    const shown = button(`.value${classes}${fresh}`, key, () => choose(source), attributes, text);
    return [shown, source !== step && isInDoubt(source) && standing(source)];
  };
  const doubt = isInDoubt(step) && standing(step);
  if (!Array.isArray(to) || !to.length) {
    return [draw(members(to).length ? "" : ".muted", to, step), doubt];
  }
  const shown = to.slice(0, most).map((member, position) => {
    const nth = timesIn(to.slice(0, position + 1), member);
    return draw(".member", member, stepThatAdded(member, step, nth), nth);
  });
  return [shown, doubt, to.length > most && h("span.muted", null, `and ${to.length - most} more`)];
}

/** Each of `others` takes away one member, the first that is the same. */
function without(value, others) {
  const spare = Map.groupBy(members(others), (member) => member);
  return members(value).filter((member) => spare.get(member)?.pop() === undefined);
}

/** Old and new; of a set or a list, only what went and what came, if that is all that happened. */
export function difference({ field, from, to, seq }) {
  const text = (value) => valueText(field, value, seq);
  const [went, came] = [without(from, to), without(to, from)];
  const isInPlace = (member, position) => member === members(to)[position];
  const isReordered = field.isOrdered && !without(from, went).every(isInPlace);
  if (isReordered || (!Array.isArray(from) && !Array.isArray(to))) {
    const old = from != null && [h("bdi.muted", null, text(from)), " → "];
    return [old, to == null ? h("i", null, "none") : h("bdi.new", null, text(to))];
  }
  return [
    went.length > 0 && h("span.muted", null, "− ", h("bdi", null, text(went)), " "),
    came.length > 0 && h("span.new", null, "+ ", h("bdi", null, text(came))),
  ];
}

/** Whether a book's prose has yet to show a change. */
export const isInDoubt = (step) => step.standing === "planned" || step.standing === "unconfirmed";

/** A book's change is only a plan until its prose has been read. */
export function standing(step) {
  return step.standing && [" ", badge(STANDING_TONES[step.standing], step.standing)];
}

/** To an observer, an entity is created as it comes into sight, and deleted as it leaves. */
export function lifeWords(verb) {
  const seen = { created: "comes into sight", deleted: "goes out of sight" };
  return h("span.field", null, content.observer ? seen[verb] : verb);
}

/** The action or the trigger that made a change, or that it is derived. */
export const causeOf = ({ cause }) => cause && [" ", h("bdi.cause", null, cause)];

export function stepButton(step) {
  const key = `step ${step.entity.id} ${step.index}`;
  const label = [
    h("bdi.field", null, `${step.field.name}:`),
    " ",
    difference(step),
    standing(step),
  ];
  return button(".step", key, () => choose(step), { "aria-current": isChosen(step) }, label);
}

/** The domain's own question about a field, if it has one. */
export const question = (field, subject) => field.ask?.split("{subject}").join(subject);
