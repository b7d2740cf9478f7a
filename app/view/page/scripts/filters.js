// A filter for each column of a table. A row is shown if it passes them all.

import { h } from "dom.js";
import { menu, rearrange } from "lists.js";
import { fold, recall } from "place.js";

const MOST_CHOICES = 100;
const CONDITION = /^(!=|<=|>=|=|<|>|~)?\s*(.*)$/s;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)$/;
const SIGNS = { "=": [0], "!=": [0], "<": [-1], "<=": [-1, 0], ">": [1], ">=": [0, 1] };
const HINTS = {
  number: ["> 0", "A number, a comparison such as >= 1000, or a range such as 10..20"],
  time: [">= 2000", "A year, month or day, a comparison such as < 2017-03, or 2016..2017-06"],
  text: ["contains", "Words that it contains, = for the whole text, or != for any other"],
};

// A column is `{name, family, valuesOf, labelOf}`. Its family is one of `HINTS`, or "choice".

const keyOf = (list, column) => `where ${list} · ${column.name}`;

export const isFiltered = (list, columns) => columns.some((c) => recall(keyOf(list, c)));

export function clearFilters(list, columns) {
  rearrange(list, Object.fromEntries(columns.map((column) => [keyOf(list, column), null])));
}

export function filtered(list, columns, rows) {
  const tests = columns.flatMap((column) => {
    const written = recall(keyOf(list, column));
    const holds = written && (testOf(column, written) ?? (() => false));
    return holds ? [(row) => holds(column.valuesOf(row))] : [];
  });
  return rows.filter((row) => tests.every((test) => test(row)));
}

/** A menu, where there are few enough values to choose from, and else a box to type in. */
export function filterControl(list, column, rows) {
  const [key, label] = [keyOf(list, column), `Filter ${column.name}`];
  const written = recall(key) ?? "";
  const values = column.family === "choice" && new Set(rows.flatMap(column.valuesOf));
  if (values && values.size <= MOST_CHOICES) {
    const choices = [...values].map((value) => [`=${value}`, column.labelOf(value)]);
    choices.sort(([, a], [, b]) => a.localeCompare(b, undefined, { numeric: true }));
    const options = [["", "any"], ...choices, ["=", "(no value)"]];
    // The slider may have gone to where no row has the chosen value.
    const isListed = options.some(([value]) => value === written);
    return menu(list, key, label, isListed ? options : [...options, [written, written]]);
  }
  const [placeholder, title] = HINTS[column.family] ?? HINTS.text;
  const typed = (event) => event.isComposing || rearrange(list, { [key]: event.target.value }, key);
  return h("input", {
    "data-key": key,
    "aria-label": label,
    "aria-invalid": Boolean(written) && !testOf(column, written),
    value: written,
    placeholder,
    title,
    autocomplete: "off",
    oninput: typed,
    oncompositionend: typed,
  });
}

/** What tests a cell's values, or null if the filter makes no sense. It reads as `--where` does. */
function testOf({ family, labelOf }, written) {
  const isOrdered = family === "number" || family === "time";
  const ends = isOrdered ? written.split("..") : [];
  if (ends.length === 2) {
    const tests = [`>=${ends[0]}`, `<=${ends[1]}`].map((end) => testOf({ family }, end));
    return tests.includes(null) ? null : (values) => values.some((v) => tests.every((t) => t([v])));
  }
  const [, operator = isOrdered ? "=" : "~", text] = CONDITION.exec(written.trim());
  if (!text && operator.match(/^!?=$/) && written.trim()) {
    return (values) => values.some((value) => value !== "") === (operator === "!=");
  }
  if (!text) return () => true;
  const fits = isOrdered ? comparer(family, operator, text) : matcher(labelOf, operator, text);
  return fits && ((values) => values.some(fits) !== (operator === "!="));
}

function matcher(labelOf, operator, text) {
  if (operator === "~") return (value) => fold(labelOf(value)).includes(fold(text));
  const isEqual = (value) => String(value).trim() === text || labelOf(value) === text;
  return operator.match(/^!?=$/) && isEqual;
}

function comparer(family, operator, text) {
  const signs = SIGNS[operator];
  if (family === "time") {
    const order = (start) => (start > text) - (start < text);
    const isValid = signs && /^\d{4}(-\d\d){0,2}(T.*)?$/.test(text);
    return isValid ? (value) => signs.includes(order(value.slice(0, text.length))) : null;
  }
  const wanted = text.replace(/(?<=\d),(?=\d{3}\b)/g, "");
  return signs && NUMBER.test(wanted) ? (value) => signs.includes(compare(value, wanted)) : null;
}

/** Where floats cannot tell two numbers apart, their digits do. */
function compare(value, wanted) {
  if (Number(value) !== Number(wanted) || !NUMBER.test(value)) return Math.sign(value - wanted);
  const parts = [String(value), wanted].map((number) => number.split("."));
  const places = Math.max(...parts.map(([, fraction = ""]) => fraction.length));
  const [a, b] = parts.map(([whole, fraction = ""]) =>
    BigInt(whole + fraction.padEnd(places, "0")),
  );
  return (a > b) - (a < b);
}
