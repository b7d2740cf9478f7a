// What the timeline draws: for a field, a lane per entity, and in it a bar per value held.

import { getOrAdd, lastSeq, members, referent, types } from "world.js";

/** `{type, field, lanes, changes}` for each field of references or states, the busiest first. */
export function charts() {
  const found = [];
  for (const type of types.values()) {
    for (const field of type.fields.values()) {
      const all = type.entities.map((entity) => entity.fields.get(field.name)).filter(Boolean);
      const histories = worthDrawing(field, all).sort((a, b) => changesIn(b) - changesIn(a));
      const changes = histories.reduce((sum, steps) => sum + changesIn(steps), 0);
      found.push({ type, field, changes, lanes: histories.flatMap(lanesOf) });
    }
  }
  return found.sort((a, b) => b.changes - a.changes);
}

const isFirstValue = (step) => step.seq === step.entity.created && step.from === null;
const changesIn = (steps) => steps.length - isFirstValue(steps[0]);

function worthDrawing(field, histories) {
  if (field.kind === "ref" || field.kind === "enum") return histories;
  if (field.kind === "bool") return histories.filter(changesIn);
  if (field.kind !== "any" || field.name === "name") return [];
  // An open domain declares nothing, so the values must tell what the field is.
  const values = histories.flat().flatMap((step) => members(step.to));
  if (values.every((value) => referent(field, value))) return histories;
  return values.some((value) => typeof value === "number") ? [] : histories.filter(changesIn);
}

/** A set has a lane for each member, which holds the steps that brought or took it. */
function lanesOf(steps) {
  const { entity } = steps[0];
  if (!steps.some((step) => Array.isArray(step.to))) return [{ entity, steps }];
  const byMember = new Map();
  for (const step of steps) {
    const [had, has] = [new Set(members(step.from)), new Set(members(step.to))];
    for (const member of new Set([...had, ...has])) {
      if (had.has(member) !== has.has(member)) getOrAdd(byMember, member, () => []).push(step);
    }
  }
  return [...byMember].map(([member, own]) => ({ entity, member, steps: own }));
}

/** Event N spans N to N + 1, shared evenly among the values that a field takes within it. */
function starts(steps) {
  const byEvent = Map.groupBy(steps, (step) => step.seq);
  return [...byEvent.values()].flatMap((own) => own.map((s, i) => s.seq + i / own.length));
}

/** The bars between `first` and `end`. A run of those shorter than `least` becomes one. */
export function barsOf({ entity, member, steps }, first, end, least) {
  const edges = [...starts(steps), Math.min(entity.deleted, lastSeq + 1)];
  const bars = [];
  steps.forEach((step, position) => {
    const [from, to] = [Math.max(edges[position], first), Math.min(edges[position + 1], end)];
    const value = member === undefined ? step.to : members(step.to).find((m) => m === member);
    if (value == null || to <= from) return;
    const previous = bars.at(-1);
    const isThin = to - from < least;
    if (isThin && previous?.isThin && from - previous.to < least) {
      Object.assign(previous, { to, count: previous.count + 1 });
    } else {
      bars.push({ step, value, from, to, isThin, count: 1 });
    }
  });
  return bars;
}
