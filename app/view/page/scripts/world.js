// The log, indexed so that any field can be read at any event without a replay.

import { byId } from "dom.js";

export const content = JSON.parse(byId("content").textContent);
export const lastSeq = content.events.length;
/** Where the slider starts: for a draft, at the event that it follows. */
export const openingSeq = content.story.after ?? lastSeq;
export const eventAt = (seq) => content.events[seq - 1];

/** By ID: `{id, type, created, deleted, steps, fields}`, where `fields` holds each one's steps. */
export const entities = new Map();
/** By name: `{name, about, fields, entities}`, with every field that was ever declared or set. */
export const types = new Map();

export const members = (value) => (Array.isArray(value) ? value : value == null ? [] : [value]);
export const bareId = (entity) => entity.id.slice(entity.type.name.length + 1);

export function exists({ created, deleted, absences }, seq) {
  return created <= seq && seq < deleted && !absences.some(([from, to]) => from <= seq && seq < to);
}

/** The step that gave a field the value that it has at an event, if any did. */
export function stepAt(entity, field, seq) {
  const steps = entity.fields.get(field) ?? [];
  let [low, high] = [0, steps.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (steps[middle].seq <= seq) low = middle + 1;
    else high = middle;
  }
  return steps[low - 1];
}

export const valueAt = (entity, field, seq) => stepAt(entity, field, seq)?.to ?? null;

export const timesIn = (value, member) => members(value).filter((each) => each === member).length;

/** The values that a step brought. */
export function gainedBy({ from, to }) {
  const had = new Set(members(from));
  return members(to).filter((member) => !had.has(member));
}

/** The latest step, up to `step`, that brought a member into its set, or its nth into a list. */
export function stepThatAdded(member, step, nth = 1) {
  while (step.previous && timesIn(step.from, member) >= nth) step = step.previous;
  return step;
}

const violations = Map.groupBy(content.violations, (found) => found.object);

/** The audit was made at the last event, and says nothing of earlier ones. */
export const violationsAt = (entity, seq) => (seq === lastSeq && violations.get(entity.id)) || [];

export function nameAt(entity, seq) {
  const name = stepAt(entity, "name", Math.max(seq, entity.created))?.to;
  const bare = bareId(entity);
  // An action numbers what it creates, and a number alone would read as a value.
  return name || (/^\d+$/.test(bare) ? `${entity.type.name} ${bare}` : bare);
}

const chapterStarts = content.story.sections.filter(({ seq, chapter }) => seq && chapter !== null);

export const chapterAt = (seq) => chapterStarts.findLast((s) => s.seq <= seq)?.chapter ?? null;

/** What a person would call the time of an event. */
export function momentAt(seq) {
  const section = chapterStarts.find((each) => each.seq === seq);
  return section ? `ch. ${section.chapter}` : seq === 1 ? "the start" : `event ${seq}`;
}

/** The entity that a value refers to. In an open domain, any text that is an ID refers. */
export function referent(field, value) {
  return field.kind === "ref" || field.kind === "any" ? entities.get(value) : undefined;
}

/** The steps by which other entities refer to this one at an event. */
export function referencesTo(entity, seq) {
  const found = [];
  for (const type of types.values()) {
    for (const field of type.fields.values()) {
      if (!field.isUsed || !referent(field, entity.id)) continue;
      for (const other of type.entities) {
        const step = exists(other, seq) && stepAt(other, field.name, seq);
        if (members(step?.to).includes(entity.id)) found.push(stepThatAdded(entity.id, step));
      }
    }
  }
  return found;
}

export function getOrAdd(map, key, make) {
  if (!map.has(key)) map.set(key, make());
  return map.get(key);
}

/** To a role, an entity that left its sight may come back. Meanwhile only its name is known. */
function bringBack(entity, seq) {
  for (const [field, steps] of entity.fields) {
    const unseen = { field, from: steps.at(-1).to, to: null, cause: "out of sight" };
    if (field !== "name" && unseen.from !== null) record(entity, entity.deleted, unseen);
  }
  entity.absences.push([entity.deleted, seq]);
  entity.deleted = Infinity;
  return entity;
}

function create(id, seq) {
  if (entities.has(id)) return bringBack(entities.get(id), seq);
  const name = id.slice(0, id.indexOf(":"));
  const type = getOrAdd(types, name, () => ({ name, fields: new Map(), entities: [] }));
  const life = { created: seq, deleted: Infinity, absences: [] };
  const entity = { id, type, ...life, steps: [], fields: new Map() };
  type.entities.push(entity);
  entities.set(id, entity);
  return entity;
}

function record(entity, seq, { field: name, from, to, span, cause }) {
  const field = getOrAdd(entity.type.fields, name, () => ({ name, kind: "any" }));
  field.isUsed ||= members(to).length > 0;
  // An open domain declares nothing, so the values must tell what the field is.
  if (to !== null) field.isNumeric = (field.isNumeric ?? true) && typeof to === "number";
  const steps = getOrAdd(entity.fields, name, () => []);
  const [index, previous] = [entity.steps.length, steps.at(-1)];
  const step = { entity, field, seq, from, to, span, cause, index, previous };
  steps.push(step);
  entity.steps.push(step);
  return step;
}

for (const { name, about, fields } of content.types) {
  types.set(name, { name, about, fields: new Map(fields.map((f) => [f.name, f])), entities: [] });
}

for (const event of content.events) {
  for (const [id, values] of Object.entries(event.creates)) {
    const entity = create(id, event.seq);
    entity.isImported = Object.values(event.sources).some((rows) => id in rows);
    for (const [field, to] of Object.entries(values)) {
      const cause = entity.type.fields.get(field)?.isDerived ? "derived" : event.created_by?.[id];
      if (members(to).length) record(entity, event.seq, { field, from: null, to, cause });
    }
  }
  event.steps = event.changes.map((step) => record(entities.get(step.object), event.seq, step));
  for (const id of Object.keys(event.deletes)) entities.get(id).deleted = event.seq;
}

// A beat's changes are logged before its prose is written. The page shows the two together.
for (const { seq, text, sentences, status, readings } of content.book?.nodes ?? []) {
  if (!seq) continue;
  const event = eventAt(seq);
  event.isPlanned = status !== "completed";
  if (!event.isPlanned) Object.assign(event, { text, sentences });
  readings.forEach(({ standing, span }, position) => {
    Object.assign(event.steps[position], {
      standing: event.isPlanned ? "planned" : standing,
      span,
    });
  });
}
