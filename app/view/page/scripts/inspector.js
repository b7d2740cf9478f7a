// One entity: the evidence for a chosen value, its fields at the slider, and its whole history.

import { callsAndDice } from "calls.js";
import { hasBible, headings, subjectLink } from "cast.js";
import { diagnostics } from "diagnostics.js";
import { button, h } from "dom.js";
import { paged } from "lists.js";
import { go, place } from "place.js";
import { passage, sentenceAround } from "prose.js";
import {
  causeOf,
  choose,
  difference,
  entityLink,
  eventLink,
  isInDoubt,
  lifeWords,
  question,
  standing,
  stepButton,
  valueButtons,
} from "values.js";
import {
  content,
  entities,
  eventAt,
  exists,
  members,
  nameAt,
  referencesTo,
  referent,
  stepAt,
  violationsAt,
} from "world.js";

const HISTORY_PAGE = 25;
const REFERENCES_PAGE = 8;
const MEMBERS_SHOWN = 500;

export function drawInspector() {
  const entity = entities.get(place.entity);
  if (!entity) return null;
  const step = entity.steps[place.step];
  const close = () => go({ entity: null });
  const hasPage = hasBible && headings.has(entity.type.name);
  const page = hasPage && subjectLink(entity, "inspector", "Open in the bible");
  return [
    button(".control.close", "close", close, { "aria-label": "Close", title: "Close (Esc)" }, "×"),
    h("h2", { dir: "auto" }, nameAt(entity, place.at)),
    h("p.byline", null, h("code", null, entity.id), page && [" · ", page]),
    step && evidence(step),
    h("h3.eyebrow", null, `At event ${place.at}`),
    fields(entity),
    diagnostics(`violations ${entity.id}`, violationsAt(entity, place.at)),
    references(entity),
    h("h3.eyebrow", null, "History"),
    history(entity),
  ];
}

function evidence(step) {
  const { entity, field, seq } = step;
  const event = eventAt(seq);
  const target = referent(field, step.to);
  const parts = [
    h("p.muted", { dir: "auto" }, question(field, nameAt(entity, seq)) ?? field.name),
    h("p", null, difference(step), standing(step), causeOf(step)),
    source(step, event),
    h(
      "p.byline",
      null,
      [eventLink(seq, "evidence"), " · ", h("bdi", null, `by ${event.by}`)],
      target && [" · see ", entityLink(target, seq, "evidence")],
    ),
  ];
  return h("div.evidence", null, parts);
}

/** Only a quote is offered as the reason. Whatever stands in for one is called what it is. */
function source(step, event) {
  const note = (text) => h("p.byline", null, text);
  const [sheet, rows] =
    Object.entries(event.sources).find(([, each]) => step.entity.id in each) ?? [];
  if (step.cause === "derived") return formula(step);
  if (sheet) return h("p.prose", null, `${sheet} ${rows[step.entity.id]}`);
  if (step.span) return sentenceAround(event, step.span);
  if (event.text) return [note("No words were quoted. The event's text:"), passage(event.text)];
  if (event.instruction) return [note("The event has no text. Asked:"), passage(event.instruction)];
  if (event.calls.length) return callsAndDice("evidence", event);
  return note(event.kind === "init" ? "A starting value." : "The event has no text.");
}

function formula({ entity, field }) {
  const entry = content.derived.find(({ id }) => id === `${entity.type.name}.${field.name}`);
  return entry?.source.map(([, text]) => h("pre", null, text));
}

function fields(entity) {
  if (!exists(entity, place.at)) {
    const [left = entity.deleted] = entity.absences.find(([, back]) => place.at < back) ?? [];
    const gone = [content.observer ? "Out of sight since" : "Deleted at", left];
    const [words, seq] = place.at < entity.created ? ["Not until", entity.created] : gone;
    return h("p.muted", null, words, " ", eventLink(seq, "absent"), ".");
  }
  const rows = [...entity.type.fields.keys()]
    .map((name) => stepAt(entity, name, place.at))
    .filter((step) => members(step?.to).length)
    .map((step) => [
      h("dt", null, step.field.name),
      h("dd", { "data-row": "" }, valueButtons(step, MEMBERS_SHOWN)),
    ]);
  return rows.length ? h("dl.facts", { "data-grid": "" }, rows) : h("p.muted", null, "No values.");
}

/** What someone holds, or who is in a place, is written on the other entities. */
function references(entity) {
  const steps = referencesTo(entity, place.at);
  if (!steps.length) return null;
  const line = (step) => {
    const key = `reference ${step.entity.id} ${step.index}`;
    const label = [
      h("bdi.field", null, `${step.field.name} of `),
      h("bdi.new", null, nameAt(step.entity, place.at)),
      h("span.field", null, `, since event ${step.seq}`),
      isInDoubt(step) && standing(step),
    ];
    return h(
      "li",
      { "data-row": "" },
      button(".step", key, () => choose(step), null, label),
    );
  };
  const draw = (shown) => h("ul.changes", { "data-grid": "" }, shown.map(line));
  const list = paged(`references ${entity.id}`, steps, REFERENCES_PAGE, draw);
  return [h("h3.eyebrow", null, "Referred to as"), list];
}

function history(entity) {
  const whole = (seq, verb) => ({ seq, verb, cause: eventAt(seq)[`${verb}_by`]?.[entity.id] });
  const end = entity.deleted < Infinity ? [whole(entity.deleted, "deleted")] : [];
  const items = [whole(entity.created, "created")].concat(entity.steps, end);
  const line = (item) => {
    const label = { "aria-label": `Go to event ${item.seq}` };
    const key = `history ${item.verb ?? item.index}`;
    return h(
      item.seq > place.at ? "li.future" : "li",
      { "data-row": "" },
      button(".link.seq", key, () => go({ at: item.seq }), label, item.seq),
      h("div", null, item.verb ? lifeWords(item.verb) : stepButton(item), causeOf(item)),
    );
  };
  const draw = (shown) => h("ol.changes.history", { "data-grid": "" }, shown.map(line));
  const around = items.findLastIndex((item) => item.seq <= place.at);
  return paged(`history ${entity.id}`, items, HISTORY_PAGE, draw, around);
}
