// The bible's timeline: what happens up to the slider, under the dates that the story gives.

import { details, placeIn, placeLink, sections } from "canon.js";
import { castOf, peopleType } from "cast.js";
import { detailLine, detailTexts } from "details.js";
import { badge, empty, h } from "dom.js";
import { menu, paged } from "lists.js";
import { place, recall, searched } from "place.js";
import { effect } from "scene.js";
import { content, nameAt, types, valueAt } from "world.js";

const PAGE = 60;
const WHOSE = "timeline of";

const isInTime = ({ kind, about }) => kind === "time" || kind === "event" || !about.length;
const textsOf = ({ detail, section }) => (detail ? detailTexts(detail) : [section.text]);

let allMoments;

export function chronology() {
  allMoments ??= moments();
  const whose = recall(WHOSE);
  const isTheirs = ({ detail, section }) =>
    detail && detail.kind !== "time" ? detail.about.includes(whose) : section?.cast.has(whose);
  const sofar = allMoments.filter((m) => m.event.seq <= place.at && (!whose || isTheirs(m)));
  const found = searched(sofar, textsOf);
  const people = castOf(peopleType).map((entity) => [entity.id, nameAt(entity, place.at)]);
  return [
    h("p.lead", null, menu("moments", WHOSE, "Whose timeline", [["", "Everyone"], ...people])),
    found.length ? paged("moments", found, PAGE, stops) : empty("Nothing has happened."),
  ];
}

/** Each is `{event, section, heading, detail}`. A scene with no details stands for itself. */
function moments() {
  const sectionAt = new Map(sections.map((section) => [section.seq, section]));
  const detailsAt = Map.groupBy(details.filter(isInTime), (detail) => detail.seq);
  const when = (event) => event.as_of ?? event.seq;
  const clock = clockFields();
  return content.events
    .toSorted((a, b) => when(a) - when(b))
    .flatMap((event) => {
      const section = sectionAt.get(event.seq);
      const chapter = section?.chapter != null && section.within.label;
      const time = clock(when(event), chapter ? "chapter" : null);
      const common = { event, section, heading: [chapter, ...time].filter(Boolean).join(" · ") };
      const own = (detailsAt.get(event.seq) ?? []).map((detail) => ({ ...common, detail }));
      return own.length || !section?.sentences.length ? own : [common];
    });
}

/** Gives what reads the story's clock: the field that tells the time in words, or its counts. */
function clockFields() {
  const [clock] = types.get("clock")?.entities ?? [];
  const moving = [...(clock?.fields.values() ?? [])].filter((steps) => steps.length > 1);
  const worded = moving.find(([{ to }]) => typeof to === "string");
  const names = (worded ? [worded] : moving).map(([{ field }]) => field.name);
  return (seq, but) =>
    names
      .filter((name) => name !== but && valueAt(clock, name, seq) !== null)
      .map((name) => `${worded ? "" : `${name} `}${valueAt(clock, name, seq)}`);
}

function stops(shown) {
  const runs = [];
  for (const moment of shown) {
    if (moment.heading !== runs.at(-1)?.[0].heading) runs.push([]);
    runs.at(-1).push(moment);
  }
  const stop = (run) =>
    h(
      "section.stop",
      null,
      h("h3", { dir: "auto" }, run[0].heading),
      h("ul.moments", null, run.map(line)),
    );
  return h("div.chronology", { "data-grid": "" }, runs.map(stop));
}

function line({ event, section, detail }) {
  const item = detail ? detailLine("moment", detail, { isQuoted: false }) : scene(event, section);
  item.classList.toggle("when", detail?.kind === "time");
  if (event.as_of != null) item.firstChild.append(" ", badge("plain", "flashback"));
  return item;
}

function scene(event, section) {
  const [span] = section.sentences;
  const gist = h(
    "span.statement",
    { dir: "auto" },
    event.instruction ?? section.text.slice(...span),
  );
  const link = h("span.byline", null, placeLink(placeIn(section, span), "moment"));
  const changes = effect(`moment ${event.seq}`, event);
  return h("li.detail", { "data-row": "" }, h("p", null, gist, " ", link), changes);
}
