// The Manuscript tab: a chapter to read, with its findings marked, and their notes in the margin.

import { subjectLink } from "cast.js";
import * as canon from "canon.js";
import { badge, button, byKey, counted, empty, h } from "dom.js";
import { marginNote } from "findings.js";
import { paged } from "lists.js";
import { place, searched } from "place.js";
import { marked } from "prose.js";
import { entities } from "world.js";

const PAGE = 20;

const chapters = canon.chapters.filter((chapter) => chapter.origin !== "scene");

export const manuscriptTab = canon.hasManuscript && {
  name: "manuscript",
  label: "Manuscript",
  isWide: true,
  draw,
};

function draw() {
  const chosen = chosenChapter();
  const attributes = { "aria-label": "Chapters", "data-grid": "", "data-scrolls": "" };
  const list = chapters.map((chapter) => branch(chapter, chapter === chosen));
  const pane = place.query.trim() ? matches() : page(chosen);
  return h("div.book.manuscript", null, h("nav", attributes, list), h("div", null, pane));
}

function chosenChapter() {
  const hasBegun = ({ sections: [{ seq }] }) => seq && seq <= place.sought;
  return (
    chapters.find(({ index }) => String(index) === String(place.chapter)) ??
    chapters.findLast(hasBegun) ??
    chapters.find(({ origin }) => origin === "draft") ??
    chapters[0]
  );
}

function branch(chapter, isChosen) {
  const count = canon.findingsIn(chapter).length;
  const label = [
    h("bdi", null, chapter.label),
    chapter.origin === "draft" && badge("plain", "draft"),
    count > 0 && h("span.badge.error", { title: counted(count, "finding") }, count),
  ];
  const [key, open] = [`chapter ${chapter.index}`, () => canon.openChapter(chapter)];
  const choice = button(".branch.leaf", key, open, { "aria-current": isChosen }, label);
  return h("div", { "data-row": "" }, choice);
}

function page(chapter) {
  const next = chapters[chapters.indexOf(chapter) + 1];
  const ids = new Set(chapter.sections.flatMap(({ present }) => [...present]));
  const people = [...ids].map((id) => entities.get(id)).filter((e) => e?.type.name === "char");
  const links = people.map((each, n) => [n ? ", " : " · with ", subjectLink(each, "present")]);
  const onward = () => canon.openChapter(next);
  return [
    h("h2.heading", { dir: "auto" }, chapter.label),
    h(
      "p.byline.cast",
      { "data-grid": "" },
      h("bdi", null, chapter.sections[0].file.split(/[\\/]/).at(-1)),
      links,
    ),
    runsOf(chapter.sections.flatMap(paragraphsOf)).map(run),
    next && button(".control.onward", "onward", onward, null, `${next.label} ›`),
  ];
}

/** Each is `{text, findings}`, with the findings that begin in it. */
function paragraphsOf(section) {
  const own = canon.findings.filter(({ at }) => at?.section === section);
  const marks = marksIn(section, own);
  let start = 0;
  return section.text.split("\n\n").map(({ length }) => {
    const [from, to] = [start, start + length];
    start = to + 2;
    return {
      text: h("p.prose", { dir: "auto" }, marked(section.text, marks, from, to)),
      findings: own.filter(({ at: { span } }) => from <= span[0] && span[0] < start),
    };
  });
}

/** A sentence has one mark, for all its findings, or because the reader was sent to it. */
function marksIn(section, findings) {
  const flagged = Map.groupBy(findings, (found) => found.at.key);
  const marks = [...flagged].map(([key, own]) => {
    const ends = own.flatMap(({ at }) => at.span);
    const span = [Math.min(...ends), Math.max(...ends)];
    const tone = own.some(({ severity }) => severity === "error") ? "error" : "warning";
    const tag = `mark.flag.${tone}${key === place.mark ? ".current" : ""}`;
    return { span, draw: (words) => [h(tag, null, words), own.map(footnote)] };
  });
  const [index, sentence] = place.mark?.split(".").map(Number) ?? [];
  const span = index === section.index && !flagged.has(place.mark) && section.sentences[sentence];
  return span ? [...marks, { span, draw: (words) => h("mark.current", null, words) }] : marks;
}

function footnote({ index, severity }) {
  const show = () => byKey(document, `note ${index}`).focus();
  const attributes = { "aria-label": `Finding ${index + 1}` };
  return button(`.footnote.${severity}`, `footnote ${index}`, show, attributes, index + 1);
}

/** A run starts at each paragraph that has findings, and its notes stand beside all of it. */
function runsOf(paragraphs) {
  const runs = [];
  for (const paragraph of paragraphs) {
    if (paragraph.findings.length || !runs.length) runs.push([]);
    runs.at(-1).push(paragraph);
  }
  return runs;
}

function run([first, ...rest]) {
  const notes = h("div.notes", null, first.findings.map(marginNote));
  const following = rest.map(({ text }) => text);
  return h("div.run", null, first.text, notes, h("div", null, following));
}

function matches() {
  const sentences = chapters
    .flatMap((chapter) => chapter.sections)
    .flatMap((section) => section.sentences.map((span) => ({ section, span })));
  const found = searched(sentences, ({ section, span }) => [section.text.slice(...span)]);
  if (!found.length) return empty("No sentence matches.");
  const hit = ({ section, span }) => {
    const words = h("p.prose", { dir: "auto" }, section.text.slice(...span));
    return h("article.beat", null, canon.placeLink(canon.placeIn(section, span), "hit"), words);
  };
  return [
    h("p.byline", null, counted(found.length, "sentence")),
    paged("sentences", found, PAGE, (shown) => shown.map(hit)),
  ];
}
