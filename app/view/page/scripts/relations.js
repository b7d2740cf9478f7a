// The bible's picture of who is related to whom, and the words behind each line of it.

import { details, sections } from "canon.js";
import { castOf, peopleType, subjectLink } from "cast.js";
import { detailLine, detailTexts } from "details.js";
import { button, counted, drawn, empty, h } from "dom.js";
import { menu, paged, pills, rearrange } from "lists.js";
import { place, recall, searched } from "place.js";
import { stepButton } from "values.js";
import { entities, getOrAdd, members, nameAt, referent, stepAt } from "world.js";

const PAGE = 12;
const MOST_PEOPLE = 24;
const [WHO, BY] = ["relations of", "relations by"];

export function relations() {
  const people = castOf(peopleType);
  const stated = statedTies(people);
  const isByScene = recall(BY) ? recall(BY) === "scenes" : !stated.length;
  const all = isByScene ? sharedScenes(people) : stated;
  const chosen = people.find(({ id }) => id === recall(WHO));
  const found = searched(all, textsOf);
  const own = found.filter((tie) => !chosen || tie.ends.includes(chosen));
  const mode = (label, by, isPressed) => {
    return { label, isPressed, press: () => rearrange("ties", { [BY]: by }) };
  };
  const options = people.map((entity) => [entity.id, nameAt(entity, place.at)]);
  const controls = h(
    "div.controls",
    null,
    menu("ties", WHO, "Whose relations", [["", "Everyone"], ...options]),
    pills("ties", [mode("As stated", "words", !isByScene), mode("By scenes", "scenes", isByScene)]),
  );
  if (!found.length) return [controls, empty("No relation is known by now.")];
  const list = paged("ties", own, PAGE, (shown) => shown.map(tieLines));
  const parts = [picture(people, found, chosen), h("div", { "data-grid": "" }, list)];
  return [controls, h("div.relations", null, parts)];
}

const textsOf = ({ ends, reasons }) => [
  ...ends.map((entity) => nameAt(entity, place.at)),
  ...reasons.flatMap((reason) => (reason.statement ? detailTexts(reason) : [])),
];

/** From `[one, other, reason]`, a tie `{ends, reasons}` for each pair, the strongest first. */
function tiesOf(people, links) {
  const rank = new Map(people.map((entity, position) => [entity, position]));
  const ties = new Map();
  for (const [one, other, reason] of links) {
    if (one === other || !rank.has(one) || !rank.has(other)) continue;
    const ends = rank.get(one) < rank.get(other) ? [one, other] : [other, one];
    const key = ends.map((entity) => rank.get(entity)).join();
    getOrAdd(ties, key, () => ({ ends, reasons: [] })).reasons.push(reason);
  }
  return [...ties.values()].sort((a, b) => b.reasons.length - a.reasons.length);
}

/** A relation is stated by a detail that still holds, or by a field that refers to another. */
function statedTies(people) {
  const holds = ({ kind, seq, successor }) =>
    kind === "relation" && seq <= place.at && !(successor?.seq <= place.at);
  const told = details.filter(holds).flatMap((detail) => {
    const [owner, ...others] = detail.about.map((id) => entities.get(id));
    return others.map((other) => [owner, other, detail]);
  });
  const held = people
    .flatMap((entity) => [...entity.fields.keys()].map((name) => stepAt(entity, name, place.at)))
    .filter((step) => step && !step.field.isHidden)
    .flatMap((step) => members(step.to).map((to) => [step.entity, referent(step.field, to), step]));
  return tiesOf(people, [...told, ...held]);
}

function sharedScenes(people) {
  const ids = new Set(people.map(({ id }) => id));
  const links = sections
    .filter(({ seq }) => seq && seq <= place.at)
    .flatMap((section) => {
      const here = [...section.present].filter((id) => ids.has(id)).map((id) => entities.get(id));
      return here.flatMap((one, n) => here.slice(0, n).map((other) => [one, other, section]));
    });
  return tiesOf(people, links);
}

function tieLines({ ends: [one, other], reasons }) {
  const key = `tie ${one.id} ${other.id}`;
  const line = (reason) =>
    reason.statement
      ? detailLine(key, reason, { isQuoted: false })
      : h(
          "li.detail",
          { "data-row": "" },
          nameAt(reason.entity, place.at),
          " ",
          stepButton(reason),
        );
  const isByScene = "present" in reasons[0];
  const names = [subjectLink(one, key), " and ", subjectLink(other, key)];
  const together = isByScene && h("span.byline", null, ` · ${counted(reasons.length, "scene")}`);
  return h(
    "section.tie",
    null,
    h("p", { "data-row": "" }, names, together),
    !isByScene && h("ul.details", null, reasons.map(line)),
  );
}

/** People stand down the two sides of an oval, a row to each pair, so no names can overlap. */
function picture(people, ties, chosen) {
  const tied = new Set(ties.flatMap(({ ends }) => ends));
  const near = new Set(ties.flatMap(({ ends }) => (ends.includes(chosen) ? ends : [])));
  const first = (entity) => (entity === chosen ? 2 : Number(near.has(entity)));
  const candidates = people.filter((entity) => tied.has(entity));
  const kept = new Set(candidates.toSorted((a, b) => first(b) - first(a)).slice(0, MOST_PEOPLE));
  const lines = ties.filter(({ ends }) => ends.every((entity) => kept.has(entity)));
  const ring = aroundTheRing(
    candidates.filter((entity) => kept.has(entity)),
    lines,
  );
  const rows = Math.ceil(ring.length / 2);
  const points = new Map(ring.map((entity, position) => [entity, pointAt(position, rows)]));

  const strongest = lines[0]?.reasons.length ?? 1;
  const line = ({ ends, reasons }) => {
    const [a, b] = ends.map((entity) => points.get(entity));
    const inwards = (one, other, share) => ((one + other) / 2) * (1 - share) + 50 * share;
    const bend = `${inwards(a.x, b.x, 0.6)} ${inwards(a.y, b.y, 0.15)}`;
    return drawn("path", {
      d: `M ${a.x} ${a.y} Q ${bend} ${b.x} ${b.y}`,
      "stroke-width": 1 + (3 * reasons.length) / Math.max(strongest, 3),
      class: !chosen ? "" : ends.includes(chosen) ? "lit" : "dim",
    });
  };
  const person = ([entity, { x, y }]) => {
    const press = () => rearrange("ties", { [WHO]: entity === chosen ? null : entity.id });
    const name = nameAt(entity, place.at);
    const attributes = { "--x": x, "--y": y, "aria-pressed": entity === chosen, title: name };
    const isDim = chosen && !near.has(entity);
    const classes = `.person${x < 50 ? ".left" : ""}${isDim ? ".dim" : ""}`;
    return button(classes, `person ${entity.id}`, press, attributes, h("bdi", null, name));
  };
  const frame = { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true };
  const web = [drawn("svg", frame, lines.map(line)), [...points].map(person)];
  const more = `${counted(tied.size - kept.size, "more person", "more people")}: choose one above.`;
  return h(
    "figure",
    null,
    h("div.web", { "--rows": rows, "data-grid": "" }, web),
    tied.size > kept.size && h("p.byline", null, more),
  );
}

/** Each is followed by the one to whom they are most tied, so that a family stands together. */
function aroundTheRing(people, ties) {
  const [ring, left] = [[], new Set(people)];
  const visit = (entity) => {
    if (!left.delete(entity)) return;
    ring.push(entity);
    for (const { ends } of ties) if (ends.includes(entity)) ends.forEach(visit);
  };
  people.forEach(visit);
  return ring;
}

/** In hundredths of the frame, down the left side and up the right. */
function pointAt(position, rows) {
  const isLeft = position < rows;
  const y = ((isLeft ? position : 2 * rows - 1 - position) + 0.5) / rows;
  const reach = 50 * Math.sqrt(1 - (1.8 * (y - 0.5)) ** 2);
  return { x: 50 + (isLeft ? -reach : reach), y: 100 * y };
}
