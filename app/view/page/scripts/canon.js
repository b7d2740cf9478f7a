// What was read in a story: its chapters, details and findings, and places in its text.

import { button, h } from "dom.js";
import { go } from "place.js";
import { marked, unitsIn, widened } from "prose.js";
import { content, entities, eventAt, gainedBy, getOrAdd } from "world.js";

const CONTEXT = 90;

export const { sections, details, findings } = content.story;

/** Each is `{index, label, short, origin, sections}`. A scene in no chapter counts as one. */
export const chapters = [];
export const hasManuscript = sections.some((section) => section.origin !== "scene");

/** Those who were merged into another, whose page of the bible they share. */
export const merged = new Map(
  content.events.filter(({ merge }) => merge).map(({ merge }) => [merge.other, merge.keep]),
);

const converters = sections.map(prepare);
const detailsById = new Map(details.map((detail) => [detail.id, detail]));
const detailsByEntity = new Map();

for (const detail of details) {
  detail.at = located(detail.at);
  detail.successor = detailsById.get(detail.replaced_by);
  for (const id of detail.about) getOrAdd(detailsByEntity, id, () => []).push(detail);
}

findings.forEach((found, index) => {
  Object.assign(found, { index, at: located(found.at), against_at: located(found.against_at) });
});

export const detailsAbout = (entity, seq) =>
  (detailsByEntity.get(entity.id) ?? []).filter((detail) => detail.seq <= seq);

export const findingsIn = (chapter) => findings.filter(({ at }) => at?.section.within === chapter);

/** The findings of which a place's sentence is either side. */
export const findingsAt = (at) =>
  findings.filter((found) => [found.at, found.against_at].some((side) => side?.key === at.key));

/** A link to a place in the text, in whichever tab has that. */
export function placeLink(at, key, label = at.label) {
  return button(".link", `${key} ${at.key}`, () => openPlace(at), null, label);
}

export const openPlace = (at) => openChapter(at.section.within, at.key);

export function openChapter({ index, origin, sections: [{ file, seq }] }, mark = null) {
  if (origin !== "scene") go({ tab: "manuscript", chapter: index, mark, query: "" });
  else if (content.book && file) go({ tab: "book", node: file });
  else go({ tab: "story", at: seq });
}

/** A place's sentence with its words marked. With `context`, what surrounds it too, faintly. */
export function quotation({ section: { text, sentences }, span }, { context = false } = {}) {
  const [from, to] = widened(sentences, span);
  const before = text.slice(Math.max(from - CONTEXT, 0), from);
  const after = text.slice(to, to + CONTEXT);
  const faint = (words) => context && h("span.muted", null, words);
  const parts = [
    faint(
      before
        .replace(/^\S*\s/, from > CONTEXT ? "…" : "$&")
        .split("\n\n")
        .at(-1),
    ),
    marked(text, [{ span }], from, to),
    faint(after.replace(/\s\S*$/, to + CONTEXT < text.length ? "…" : "$&").split("\n\n")[0]),
  ];
  return h("blockquote.quotation", { dir: "auto" }, parts);
}

/** A place is `{section, span, key, label}`, where `key` is the same throughout a sentence. */
export function placeIn(section, span) {
  const sentence = section.sentences.findIndex(([, end]) => end > span[0]);
  const [chapter, line] = [section.within, section.lines[sentence]];
  const short = section.origin === "draft" ? "draft" : `ch. ${chapter.short}`;
  const label = section.chapter === null ? `event ${section.seq}` : `${short}, line ${line}`;
  return { section, span, key: `${section.index}.${sentence}`, label };
}

function located(at) {
  return at && placeIn(sections[at.section], converters[at.section](at.span));
}

/** Gives the converter of the section's spans. */
function prepare(section, index) {
  const event = section.seq && eventAt(section.seq);
  const text = section.text ?? event.text;
  const inUnits = unitsIn(text);
  // A manuscript's single line breaks are those of a hard-wrapped file.
  section.text = section.origin === "scene" ? text : text.replace(/(?<!\n)\n(?!\n)/g, " ");
  if (section.origin === "manuscript") event.text = section.text;
  section.index = index;
  section.sentences = section.sentences.map(inUnits);
  section.present = new Set(section.present);
  if (section.origin === "scene" && section.chapter === null) {
    for (const id of touchedBy(event)) section.present.add(id);
  }
  section.cast = new Set([...section.cast, ...section.present]);
  section.within = chapterOf(section);
  section.within.sections.push(section);
  return inUnits;
}

function touchedBy({ steps }) {
  const ids = steps.flatMap((step) => [step.entity.id, ...gainedBy(step)]);
  return ids.filter((id) => entities.has(id));
}

function chapterOf({ origin, chapter, title, seq }) {
  const last = chapters.at(-1);
  if (chapter !== null && last?.origin === origin && last.short === chapter) return last;
  const label = chapter === null ? `Event ${seq}` : headingOf(chapter, title);
  chapters.push({ index: chapters.length, label, short: chapter ?? seq, origin, sections: [] });
  return chapters.at(-1);
}

/** A title may or may not say its own number. */
function headingOf(chapter, title) {
  if (!title || /^[\dIVXLC]+\.?$/.test(title)) return `Chapter ${chapter}`;
  return /^(chap|\d|[IVXLC]+\b[.:])/i.test(title) || !chapter ? title : `${chapter}. ${title}`;
}
