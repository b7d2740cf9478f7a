// Who and what is in a story by the slider, and where each appears.

import { chapters, details, detailsAbout, hasManuscript, merged, sections } from "canon.js";
import { button } from "dom.js";
import { go, place } from "place.js";
import { content, exists, getOrAdd, nameAt, types } from "world.js";

/** The types that have pages in the bible, each with its heading. */
export const headings = new Map(Object.entries(content.story.headings));
export const peopleType = headings.has("char") ? "char" : [...headings.keys()][0];

export const hasBible =
  hasManuscript || details.length > 0 || (headings.has("char") && types.has("char"));

const scenesOf = new Map();
for (const section of sections.filter(({ seq }) => seq)) {
  for (const id of section.cast) getOrAdd(scenesOf, id, () => []).push(section);
}

/** The chapters of the story, without a draft's. */
export const told = chapters.filter(({ origin }) => origin !== "draft");

/** The sections up to the slider that speak of an entity. */
export const appearances = (entity) =>
  (scenesOf.get(entity.id) ?? []).filter(({ seq }) => seq <= place.at);

/** For each chapter that has an entity, whether it is "present" or only "mentioned". */
export function presence(entity) {
  const byChapter = Map.groupBy(appearances(entity), (section) => section.within);
  const isThere = ({ present }) => present.has(entity.id);
  return new Map(
    [...byChapter].map(([c, own]) => [c, own.some(isThere) ? "present" : "mentioned"]),
  );
}

/** One who is merged is there from the first of their names. A player recalls whom they met. */
export function isInStory(entity) {
  if (merged.has(entity.id)) return false;
  const isGone = entity.deleted <= place.at && !content.observer;
  return exists(entity, place.at) || (!isGone && hasCome(entity));
}

const hasCome = (entity) => entity.created <= place.at || appearances(entity).length > 0;

/** Those of whom most is told come first. */
export function castOf(typeName) {
  const weight = (entity) => detailsAbout(entity, place.at).length + appearances(entity).length;
  return (types.get(typeName)?.entities ?? [])
    .filter(isInStory)
    .map((entity) => [weight(entity), entity])
    .sort(([a], [b]) => b - a)
    .map(([, entity]) => entity);
}

export const openSubject = (subject) => go({ tab: "bible", subject, query: "", entity: null });

export function subjectLink(entity, key, label = nameAt(entity, place.at)) {
  const open = () => openSubject(entity.id);
  return button(".entity", `${key} ${entity.id}`, open, { dir: "auto" }, label);
}
