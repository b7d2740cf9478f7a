// The Bible tab: who and what is in the story as of the slider, its timeline and its relations.

import { details, detailsAbout, sections } from "canon.js";
import { castOf, hasBible, headings, openSubject, presence, subjectLink, told } from "cast.js";
import { chronology } from "chronology.js";
import { detailLine, detailTexts } from "details.js";
import { button, counted, empty, h } from "dom.js";
import { entry } from "entry.js";
import { paged, pills } from "lists.js";
import { place, searched } from "place.js";
import { relations } from "relations.js";
import { entities, members, nameAt, valueAt } from "world.js";

const PAGE = 40;
const NEIGHBOURS = 200;
const MOST_CELLS = 60;
const PICTURES = new Map([
  ["time", { label: "Story time", draw: chronology }],
  ["relations", { label: "Relations", draw: relations }],
]);

export const bibleTab = hasBible && { name: "bible", label: "Bible", isWide: true, draw };

/** A subject is an entity's ID, a type's name with a colon, or one of the pictures. */
function draw() {
  const casts = new Map([...headings.keys()].map((name) => [name, castOf(name)]));
  const listed = [...casts.keys()].filter((name) => casts.get(name).length);
  const [entity, picture] = [entities.get(place.subject), PICTURES.get(place.subject)];
  const type = listed.find((name) => place.subject?.startsWith(`${name}:`)) ?? listed[0];
  const pill = (subject, label, isPressed, count) => {
    return { label, count, isPressed, press: () => openSubject(subject) };
  };
  const choices = pills("bible", [
    ...listed.map((n) =>
      pill(`${n}:`, headings.get(n), !picture && n === type, casts.get(n).length),
    ),
    ...[...PICTURES].map(([name, each]) => pill(name, each.label, each === picture)),
  ]);
  if (picture) return [choices, picture.draw()];
  if (place.query.trim()) return [choices, matches([...casts.values()].flat())];
  if (entity) return [choices, opened(entity, casts.get(entity.type.name) ?? [])];
  return [choices, type ? index(casts.get(type)) : empty("Nobody has come into the story yet.")];
}

function opened(entity, cast) {
  const branch = (each) => {
    const [open, attributes] = [() => openSubject(each.id), { "aria-current": each === entity }];
    const name = h("bdi", null, nameAt(each, place.at));
    return h("div", { "data-row": "" }, button(".branch.leaf", each.id, open, attributes, name));
  };
  const attributes = { "aria-label": "Others", "data-grid": "", "data-scrolls": "" };
  const others = h("nav", attributes, cast.slice(0, NEIGHBOURS).map(branch));
  return h("div.book.bible", null, others, h("article", null, entry(entity)));
}

function index(cast) {
  const row = (entity) => {
    const known = detailsAbout(entity, place.at).length;
    const who = h("p.muted", { dir: "auto" }, valueAt(entity, "definition", place.at));
    return h(
      "li",
      { "data-row": "" },
      h("div", null, subjectLink(entity, "index"), who),
      strip(entity),
      h("span.byline", null, known > 0 && counted(known, "detail")),
    );
  };
  const list = (shown) => h("ul.index", { "data-grid": "" }, shown.map(row));
  return [told.length > 0 && legend(), paged(`cast ${cast[0].type.name}`, cast, PAGE, list)];
}

function legend() {
  const key = (how, words) => h("span", null, h(`i.cell.${how}`), words);
  // Only a model's reading tells who is there from who is named.
  const keys = sections.some(({ cast, present }) => cast.size > present.size)
    ? [key("present", "in the scene"), key("mentioned", "spoken of")]
    : key("present", "appears");
  return h("p.legend", null, "From the first page to the last:", keys);
}

/** A cell for each chapter, or in a long story for each run of them. */
function strip(entity) {
  const [where, each] = [presence(entity), Math.ceil(told.length / MOST_CELLS)];
  const runs = Map.groupBy(told, (_, position) => Math.floor(position / each));
  const cell = (run) => {
    const found = run.map((chapter) => where.get(chapter));
    const how = ["present", "mentioned"].find((way) => found.includes(way)) ?? "absent";
    return h(`i.cell.${how}`, { title: run[0].label });
  };
  const label = `Appears in ${where.size} of ${told.length}`;
  return h("div.strip", { role: "img", "aria-label": label }, [...runs.values()].map(cell));
}

function matches(everyone) {
  const namesOf = (entity) => [
    entity.id,
    ...["name", "aliases", "definition"].flatMap((f) => members(valueAt(entity, f, place.at))),
  ];
  const cast = searched(everyone, namesOf);
  const sofar = details.filter(({ seq }) => seq <= place.at);
  const found = searched(sofar, detailTexts);
  if (!cast.length && !found.length) return empty("Nothing in the bible matches.");
  const lines = (shown) => shown.map((detail) => detailLine("match", detail));
  return [
    cast.length > 0 && index(cast),
    paged("details", found, PAGE, (shown) => h("ul.details", { "data-grid": "" }, lines(shown))),
  ];
}
