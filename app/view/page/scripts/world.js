// The log, indexed so that any field can be read at any event without a replay.

import { byId } from "dom.js";

export const content = JSON.parse(byId("content").textContent);
export const lastSeq = content.events.length;
export const eventAt = (seq) => content.events[seq - 1];

/** By ID: `{id, type, created, deleted, steps, fields}`, where `fields` holds each one's steps. */
export const entities = new Map();
/** By name: `{name, about, fields, entities}`, with every field that was ever declared or set. */
export const types = new Map();

export const members = (value) => (Array.isArray(value) ? value : value == null ? [] : [value]);
export const exists = (entity, seq) => entity.created <= seq && seq < entity.deleted;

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

export const timesIn = (value, member) => members(value).filter((each) => each === member).length;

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
  const bare = entity.id.slice(entity.type.name.length + 1);
  // An action numbers what it creates, and a number alone would read as a value.
  return name || (/^\d+$/.test(bare) ? `${entity.type.name} ${bare}` : bare);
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

function create(id, seq) {
  const name = id.slice(0, id.indexOf(":"));
  const type = getOrAdd(types, name, () => ({ name, fields: new Map(), entities: [] }));
  const entity = { id, type, created: seq, deleted: Infinity, steps: [], fields: new Map() };
  type.entities.push(entity);
  entities.set(id, entity);
  return entity;
}

function record(entity, seq, { field: name, from, to, span, cause }) {
  const field = getOrAdd(entity.type.fields, name, () => ({ name, kind: "any" }));
  field.isUsed ||= members(to).length > 0;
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
    for (const [field, to] of Object.entries(values)) {
      const cause = entity.type.fields.get(field)?.isDerived ? "derived" : event.created_by?.[id];
      if (members(to).length) record(entity, event.seq, { field, from: null, to, cause });
    }
  }
  event.steps = event.changes.map((step) => record(entities.get(step.object), event.seq, step));
  for (const id of Object.keys(event.deletes)) entities.get(id).deleted = event.seq;
}

// A beat's changes are logged before its prose is written. The page shows the two together.
for (const { seq, text, status, readings } of content.book?.nodes ?? []) {
  if (!seq) continue;
  if (status === "completed") eventAt(seq).text = text;
  readings.forEach((reading, position) => Object.assign(eventAt(seq).steps[position], reading));
}
