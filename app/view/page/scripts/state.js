// The State tab: a table of each type's entities, as they stand at the slider.

import { button, counted, empty, h } from "dom.js";
import { folded, paged } from "lists.js";
import { place, recall, remember, searched } from "place.js";
import { entityLink, valueButtons, valueText } from "values.js";
import { exists, members, nameAt, stepAt, types, violationsAt } from "world.js";

const PAGE = 25;
const OPEN_AT_FIRST = 8;
const MOST_COLUMNS = 40;
const NUMERIC = ["int", "float", "decimal"];

const alphabet = new Intl.Collator(undefined, { numeric: true });

export const stateTab = { name: "state", label: "State", draw };

function draw() {
  const found = [...types.values()]
    .map((type) => [
      type,
      searched(
        type.entities.filter((e) => exists(e, place.at)),
        textsOf,
      ),
    ])
    .filter(([, present]) => present.length);
  if (!found.length) return empty(place.query ? "No entity matches." : "Nothing exists yet.");
  return found.map(([type, present], position) => {
    const about = [counted(present.length, "entity", "entities"), type.about].filter(Boolean);
    const heading = [h("b", null, type.name), h("span.muted", null, about.join(" · "))];
    const key = `state ${type.name}`;
    const draw = () => paged(key, sorted(type, present), PAGE, (shown) => table(type, shown));
    return folded(key, heading, position < OPEN_AT_FIRST, draw);
  });
}

function textsOf(entity) {
  const steps = [...entity.fields.keys()].map((name) => stepAt(entity, name, place.at));
  return [entity.id, ...steps.map((step) => step && valueText(step.field, step.to, place.at))];
}

/** Entities without a value come last, whichever way the column is sorted. */
function sorted(type, present) {
  const order = recall(`sort ${type.name}`);
  if (!order) return present;
  const keyOf = (entity) => {
    if (order.field === "name") return nameAt(entity, place.at);
    const { field, to } = stepAt(entity, order.field, place.at) ?? {};
    if (!members(to).length) return null;
    const isNumber = typeof to === "number" || NUMERIC.includes(field.kind);
    return isNumber && !Array.isArray(to) ? Number(to) : valueText(field, to, place.at);
  };
  const compare = (a, b) =>
    typeof a === "number" && typeof b === "number" ? a - b : alphabet.compare(a, b);
  return present
    .map((entity) => [keyOf(entity), entity])
    .sort(([a], [b]) => (a === null) - (b === null) || compare(a, b) * order.sign)
    .map(([, entity]) => entity);
}

function table(type, shown) {
  const used = [...type.fields.values()].filter((field) => field.isUsed && field.name !== "name");
  if (!used.length) return h("div.names", { "data-grid": "" }, shown.map(bareName));
  const fields = used.slice(0, MOST_COLUMNS);
  const headers = [{ name: "name" }, ...fields].map((field) => header(type, field));
  const head = h("thead", null, h("tr", { "data-row": "" }, headers));
  const body = h(
    "tbody",
    null,
    shown.map((entity) => row(entity, fields)),
  );
  const hidden = counted(used.length - fields.length, "more field");
  return [
    h(
      "div.sheet",
      { "data-scrolls": type.name },
      h("table", { "aria-label": type.name, "data-grid": "" }, head, body),
    ),
    used.length > fields.length && h("p.byline", null, `Choose a name to see ${hidden}.`),
  ];
}

const faultsOf = (entity) => violationsAt(entity, place.at);
const marks = (fault) => fault && { "data-violation": fault.severity, title: fault.message };
const bareName = (entity) => h("span", marks(faultsOf(entity)[0]), entityLink(entity));
const aligned = (tag, field) => (NUMERIC.includes(field.kind) ? `${tag}.numeric` : tag);

function header(type, field) {
  const key = `sort ${type.name}`;
  const sign = recall(key)?.field === field.name ? recall(key).sign : 0;
  const sort = () => remember(key, sign < 0 ? null : { field: field.name, sign: sign ? -1 : 1 });
  const attributes = { scope: "col", "aria-sort": ["descending", null, "ascending"][sign + 1] };
  const label = button("", `${key} ${field.name}`, sort, { title: "Sort" }, field.name);
  return h(aligned("th", field), attributes, label);
}

function row(entity, fields) {
  const faults = faultsOf(entity);
  const cell = (field) => {
    const fault = faults.find((found) => found.field?.split(".")[0] === field.name);
    const value = valueButtons(stepAt(entity, field.name, place.at));
    return h(aligned("td", field), marks(fault), value);
  };
  const id = entity.fields.has("name") && h("code.muted", null, entity.id);
  const name = h("th", { scope: "row", ...marks(faults[0]) }, entityLink(entity), id);
  return h("tr", { "data-row": "" }, name, fields.map(cell));
}
