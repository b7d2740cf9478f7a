// One page of the bible: all that is known of a person, a place or a thing, as of the slider.

import { detailsAbout, openChapter } from "canon.js";
import { isInStory, presence, told } from "cast.js";
import { detailLine } from "details.js";
import { button, h, number } from "dom.js";
import { holdingLine, holdingsOf } from "holdings.js";
import { folded, paged } from "lists.js";
import { place } from "place.js";
import { eventLink } from "values.js";
import { exists, members, nameAt, valueAt } from "world.js";

const PAGE = 30;
const CHAPTERS_PAGE = 120;
const KINDS = new Map([
  ["trait", "Traits"],
  ["relation", "Relations"],
  ["history", "History"],
  ["whereabouts", "Whereabouts"],
  ["object", "Belongings"],
  ["knowledge", "Knowledge"],
  ["event", "Events"],
  ["time", "Times"],
]);
const [OTHER, OF_OTHERS] = ["Other", "In what is told of others"];
const OF_BOTH_PARTIES = ["relation", "object"];

export function entry(entity) {
  const value = (field) => valueAt(entity, field, place.at);
  const heading = h("h2.heading", { dir: "auto" }, nameAt(entity, place.at));
  if (!isInStory(entity)) {
    const seq = entity.created > place.at ? entity.created : entity.deleted;
    const words = entity.created > place.at ? "Not in the story until " : "Gone from ";
    return [heading, h("p.lead", null, words, eventLink(seq, "entry"), ".")];
  }
  const aliases = members(value("aliases"));
  return [
    heading,
    value("definition") && h("p.prose.about", { dir: "auto" }, value("definition")),
    aliases.length > 0 && h("p.lead", null, "Also called ", h("bdi", null, aliases.join(" · "))),
    appearances(entity),
    sections(entity),
  ];
}

function appearances(entity) {
  const where = presence(entity);
  const cell = (chapter) => {
    const how = where.get(chapter);
    if (!how) return h("span.cell.absent", { "aria-hidden": true }, chapter.short);
    const label = `${chapter.label}: ${how === "present" ? "in the scene" : "spoken of"}`;
    const [key, attributes] = [`appears ${chapter.index}`, { title: label, "aria-label": label }];
    return button(`.cell.${how}`, key, () => openChapter(chapter), attributes, chapter.short);
  };
  const cells = (shown) => h("div.appearances", { "data-grid": "" }, shown.map(cell));
  const unit = told[0]?.sections[0].chapter === null ? "events" : "chapters";
  const first = told.findIndex((chapter) => where.has(chapter));
  const list = paged(`appears ${entity.id}`, told, CHAPTERS_PAGE, cells, first);
  return where.size > 0 && [h("h3.eyebrow", null, `Appears in ${unit}`), list];
}

/** What a writer looks up most comes first. */
function sections(entity) {
  const isOwn = ({ about, kind }) => about[0] === entity.id || OF_BOTH_PARTIES.includes(kind);
  const headingOf = (detail) => (isOwn(detail) ? (KINDS.get(detail.kind) ?? OTHER) : OF_OTHERS);
  const details = Map.groupBy(detailsAbout(entity, place.at), headingOf);
  const holdings = Map.groupBy(holdingsOf(entity), ({ holds }) => holds);
  const ofDetails = (heading, isOpen = true) =>
    section(entity, heading, details.get(heading), (each) => detailLine("entry", each), isOpen);
  const [traits, relations, ...rest] = [...KINDS.values(), OTHER].map((name) => ofDetails(name));
  const now = exists(entity, place.at) ? "As things stand" : "When last seen";
  return [
    traits,
    relations,
    section(entity, now, holdings.get(true), holdingLine, true),
    rest,
    section(entity, "Earlier", holdings.get(false), holdingLine, !details.size),
    ofDetails(OF_OTHERS, details.size === 1),
  ];
}

function section(entity, heading, items, line, isOpenAtFirst) {
  if (!items) return null;
  const key = `entry ${entity.id} ${heading}`;
  const title = [h("b", null, heading), h("span.muted", null, number(items.length))];
  const list = (shown) => h("ul.details", { "data-grid": "" }, shown.map(line));
  return folded(key, title, isOpenAtFirst, () => paged(key, items, PAGE, list));
}
