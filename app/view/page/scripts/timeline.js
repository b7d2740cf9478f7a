// The Timeline tab: a picture of who held what, and who was where, from event to event.

import { button, counted, empty, h } from "dom.js";
import { barsOf, charts } from "lanes.js";
import { folded, paged } from "lists.js";
import { place, recall, remember, searched } from "place.js";
import { choose, entityLink, isChosen, isInDoubt, question, valueText } from "values.js";
import { getOrAdd, lastSeq, nameAt } from "world.js";

const PAGE = 12;
const OPEN_AT_FIRST = 8;
const ZOOMS = [1000, 200, 50].filter((span) => span < lastSeq);
const MOST_BARS_IN_A_LANE = 150;
const MOST_TICKS = 8;
const HUES = [250, 60, 150, 20, 305, 195, 105, 345, 275, 40, 170, 225];

const coloured = new Map();
let allCharts;

export const timelineTab = {
  name: "timeline",
  label: "Timeline",
  draw,
  // The playhead moves by CSS, so the picture is drawn again only when the range moves.
  moment: () => range().first,
};

function range() {
  const span = ZOOMS.find((each) => String(each) === recall("timeline zoom")) ?? lastSeq;
  const first = Math.min(Math.floor((place.at - 1) / span) * span, lastSeq - span) + 1;
  return { first, span };
}

function draw() {
  allCharts ??= charts();
  const found = allCharts
    .map((chart) => ({ ...chart, lanes: searched(chart.lanes, textsOf) }))
    .filter((chart) => chart.lanes.length);
  if (!found.length) {
    return empty(place.query ? "No lane matches." : "No field holds a reference or a state yet.");
  }
  const { first, span } = range();
  const isOpen = (chart, position) =>
    !position || ((chart.changes > 0 || place.query !== "") && position < OPEN_AT_FIRST);
  const sections = found.map((chart, position) => section(chart, isOpen(chart, position)));
  return h("div.timeline", { "--first": first, "--span": span }, zooms(), axis(), sections);
}

function textsOf({ entity, member, steps }) {
  const values = steps.map((step) => valueText(step.field, member ?? step.to, step.seq));
  const [{ field }] = steps;
  return [entity.id, nameAt(entity, lastSeq), field.name, question(field, "…"), ...values];
}

function zooms() {
  const zoom = (span) => {
    const label = span === lastSeq ? "All" : counted(span, "event");
    const attributes = { "aria-pressed": span === range().span };
    const press = () => remember({ "timeline zoom": String(span) });
    return button(".control", `zoom ${span}`, press, attributes, label);
  };
  return ZOOMS.length > 0 && h("div.pager", { "data-grid": "" }, [lastSeq, ...ZOOMS].map(zoom));
}

function axis() {
  const { first, span } = range();
  const power = 10 ** Math.max(Math.floor(Math.log10(span / MOST_TICKS)), 0);
  const gap = [1, 2, 5, 10].map((n) => n * power).find((each) => span / each <= MOST_TICKS);
  const ticks = [];
  for (let seq = Math.ceil(first / gap) * gap; seq < first + span; seq += gap) {
    ticks.push(h("span", { "--from": seq + 0.5 }, seq));
  }
  const parts = [h("span", null, "event"), h("div", null, ticks)];
  return h("div.lane.axis", { "aria-hidden": true }, parts);
}

function section({ type, field, lanes, changes }, isOpenAtFirst) {
  const key = `chart ${type.name} ${field.name}`;
  const [path, asked] = [`${type.name} · ${field.name}`, question(field, "…")];
  const about = [asked && path, counted(changes, "change")].filter(Boolean).join(" · ");
  const heading = [h("b", null, asked ?? path), h("span.muted", null, about)];
  const drawLanes = (shown) =>
    h(
      "div.lanes",
      { "data-grid": "" },
      shown.map((l) => lane(key, l)),
    );
  return folded(key, heading, isOpenAtFirst, () => paged(key, lanes, PAGE, drawLanes));
}

function lane(key, each) {
  const { first, span } = range();
  const bars = barsOf(each, first, first + span, span / MOST_BARS_IN_A_LANE);
  const name = entityLink(each.entity, lastSeq, `${key} ${each.member}`);
  return h("div.lane", { "data-row": "" }, name, h("div", null, bars.map(bar)));
}

function bar({ step, value, from, to, count }) {
  const text = count > 1 ? counted(count, "change") : valueText(step.field, value, step.seq);
  const subject = nameAt(step.entity, step.seq);
  const doubt = isInDoubt(step) ? `, ${step.standing}` : "";
  const label = `${subject}, ${step.field.name}: ${text}, from event ${step.seq}${doubt}`;
  const attributes = {
    "--from": from,
    "--to": to,
    "--hue": hue(value),
    "aria-label": label,
    "aria-current": isChosen(step),
    title: label,
  };
  const key = `bar ${step.entity.id} ${step.index} ${value}`;
  const classes = count > 1 ? ".bar.busy" : doubt ? ".bar.doubtful" : ".bar";
  return button(classes, key, () => choose(step), attributes, h("bdi", null, text));
}

/** A value has one colour in every chart. */
const hue = (value) => HUES[getOrAdd(coloured, value, () => coloured.size) % HUES.length];
