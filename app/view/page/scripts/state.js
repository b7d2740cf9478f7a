// The State tab: a table of each type's entities, as they stand at the slider.

import { button, byKey, counted, empty, h, number } from "dom.js";
import { clearFilters, filterControl, filtered, isFiltered } from "filters.js";
import { folded, paged, pills, rearrange } from "lists.js";
import { place, recall, remember, searched } from "place.js";
import { entityLink, valueButtons, valueText } from "values.js";
import {
  bareId,
  content,
  eventAt,
  exists,
  members,
  nameAt,
  stepAt,
  types,
  valueAt,
  violationsAt,
} from "world.js";

const PAGE = 25;
const OPEN_AT_FIRST = 8;
const MOST_COLUMNS = 40;
const FAMILIES = {
  int: "number",
  float: "number",
  decimal: "number",
  date: "time",
  datetime: "time",
  ref: "choice",
  enum: "choice",
  bool: "choice",
};

const alphabet = new Intl.Collator(undefined, { numeric: true });

const isImported = ({ entities }) => entities.some((entity) => entity.isImported);

// Of imported tables the largest is the main one, and the others are what it looks up.
const cellsIn = (type) => (isImported(type) ? type.entities.length * type.fields.size : 0);
const tables = [...types.values()].sort((a, b) => cellsIn(b) - cellsIn(a));

// Where all was imported, an event's card says little, and the columns need its room.
const isWide =
  content.events.slice(1).every(({ operation }) => operation === "import") &&
  tables.some(isImported);

export const stateTab = { name: "state", label: "State", isWide, draw };

function draw() {
  const found = tables
    .map((type) => [type, type.entities.filter((entity) => exists(entity, place.at))])
    .map(([type, present]) => [type, present, searched(present, textsOf)])
    .filter(([, , matching]) => matching.length);
  if (!found.length) return empty(place.query ? "No entity matches." : "Nothing exists yet.");
  const isLong = found.length > 1 && found.some(([, , matching]) => matching.length > PAGE);
  return [
    isLong && pills("table", found.map(shortcut)),
    found.map((each, position) => section(...each, position < OPEN_AT_FIRST)),
  ];
}

function shortcut([{ name }, , matching]) {
  const press = () => {
    remember({ [`fold state ${name}`]: "open" });
    byKey(document, `fold state ${name}`).focus({ preventScroll: true });
    document.activeElement.scrollIntoView();
  };
  return { label: name, count: matching.length, press };
}

function textsOf(entity) {
  const steps = [...entity.fields.keys()].map((name) => stepAt(entity, name, place.at));
  return [entity.id, ...steps.map((step) => step && valueText(step.field, step.to, place.at))];
}

function section(type, present, matching, isOpenAtFirst) {
  const key = `state ${type.name}`;
  const all = columnsOf(type);
  const columns = all.slice(0, MOST_COLUMNS + 1);
  const rows = filtered(key, columns, matching);
  const size = counted(present.length, "entity", "entities");
  const tally = rows.length < present.length ? `${number(rows.length)} of ${size}` : size;
  const about = [tally, type.about].filter(Boolean).join(" · ");
  const heading = [h("b", null, type.name), h("span.muted", null, about)];
  const hidden = counted(all.length - columns.length, "more field");
  const page = (shown) =>
    columns.length === 1
      ? h("div.names", { "data-grid": "" }, shown.map(bareName))
      : table({ key, type, columns, present }, shown);
  return folded(key, heading, isOpenAtFirst, () => [
    paged(key, sorted(key, columns, rows), PAGE, page),
    all.length > columns.length && h("p.byline", null, `Choose a name to see ${hidden}.`),
  ]);
}

/** The first has the names. An import's key is the ID over again, and only lends it its heading. */
function columnsOf(type) {
  const used = [...type.fields.values()].filter((field) => field.isUsed && field.name !== "name");
  const isKey = ({ name }) =>
    type.entities.every(
      (entity) => String(valueAt(entity, name, place.at) ?? bareId(entity)) === bareId(entity),
    );
  const key = isImported(type) && used.find((field) => field.kind !== "ref" && isKey(field));
  const hasNames = type.fields.get("name")?.isUsed;
  const names = {
    name: key && !hasNames ? key.name : "name",
    family: "text",
    valuesOf: (entity) => [nameAt(entity, place.at), bareId(entity)],
    labelOf: String,
  };
  return [names, ...used.filter((field) => field !== key).map(columnOf)];
}

function columnOf(field) {
  return {
    field,
    name: field.name,
    family: FAMILIES[field.kind] ?? (field.isNumeric ? "number" : "text"),
    valuesOf: (entity) => members(valueAt(entity, field.name, place.at)),
    labelOf: (value) => valueText(field, value, place.at),
  };
}

/** An order is kept as "up" or "down", and the column's name. */
function signOf(key, column) {
  return { [`up ${column.name}`]: 1, [`down ${column.name}`]: -1 }[recall(`sort ${key}`)] ?? 0;
}

/** Entities without a value come last, whichever way the column is sorted. */
function sorted(key, columns, rows) {
  const column = columns.find((each) => signOf(key, each));
  if (!column) return rows;
  const keyOf = (entity) => {
    const values = column.valuesOf(entity);
    if (!values.length) return null;
    if (column.family === "number" && values.length === 1) return Number(values[0]);
    return column.field ? values.map(column.labelOf).join(", ") : values[0];
  };
  const compare = (a, b) =>
    typeof a === "number" && typeof b === "number" ? a - b : alphabet.compare(a, b);
  const sign = signOf(key, column);
  return rows
    .map((entity) => [keyOf(entity), entity])
    .sort(([a], [b]) => (a === null) - (b === null) || compare(a, b) * sign)
    .map(([, entity]) => entity);
}

function table({ key, type, columns, present }, shown) {
  const isActive = isFiltered(key, columns);
  const asked = recall(`filters ${key}`);
  const hasFilters = isActive || (asked ? asked === "open" : present.length > PAGE);
  const flip = () =>
    isActive
      ? clearFilters(key, columns)
      : remember({ [`filters ${key}`]: hasFilters ? "closed" : "open" });
  const label = isActive ? "Clear filters" : hasFilters ? "Hide filters" : "Filter";
  const filters = columns.map((column) => h("td", null, filterControl(key, column, present)));
  const headers = columns.map((column) => header(key, column));
  const head = [h("tr", { "data-row": "" }, headers), hasFilters && h("tr.filters", null, filters)];
  const body = shown.map((entity) => row(entity, columns));
  const parts = [h("thead", null, head), h("tbody", null, body)];
  return [
    button(".link.filter", `filters ${key}`, flip, null, label),
    h(
      "div.sheet",
      { "data-scrolls": type.name },
      h("table", { "aria-label": type.name, "data-grid": "" }, parts),
    ),
    !shown.length && h("p.byline", null, "No row passes every filter."),
  ];
}

const faultsOf = (entity) => violationsAt(entity, place.at);
const marks = (fault) => fault && { "data-violation": fault.severity, title: fault.message };
const bareName = (entity) => h("span", marks(faultsOf(entity)[0]), nameOf(entity));
const aligned = (tag, column) => (column.family === "number" ? `${tag}.numeric` : tag);

function nameOf(entity) {
  return [entityLink(entity), eventAt(entity.created).isPlanned && planned()];
}

const planned = () => h("span.badge.plain", null, "planned");

function header(key, column) {
  const sign = signOf(key, column);
  const order = sign < 0 ? null : `${sign ? "down" : "up"} ${column.name}`;
  const sort = () => rearrange(key, { [`sort ${key}`]: order });
  const attributes = { scope: "col", "aria-sort": ["descending", null, "ascending"][sign + 1] };
  const label = button("", `sort ${key} ${column.name}`, sort, { title: "Sort" }, column.name);
  return h(aligned("th", column), attributes, label);
}

function row(entity, [, ...columns]) {
  const faults = faultsOf(entity);
  const cell = (column) => {
    const fault = faults.find((found) => found.field?.split(".")[0] === column.name);
    const value = valueButtons(stepAt(entity, column.name, place.at));
    return h(aligned("td", column), marks(fault), value);
  };
  const isNamedApart = entity.fields.has("name") && nameAt(entity, place.at) !== bareId(entity);
  const id = isNamedApart && h("code.muted", null, entity.id);
  const name = h("th", { scope: "row", ...marks(faults[0]) }, nameOf(entity), id);
  return h("tr", { "data-row": "" }, name, columns.map(cell));
}
