// The Book tab: the tree on one side, and on the other the chosen part, to read.

import { diagnosticTexts, diagnostics } from "diagnostics.js";
import { badge, button, counted, empty, h, number } from "dom.js";
import { paged } from "lists.js";
import { go, place, searched } from "place.js";
import { passage } from "prose.js";
import { effect } from "scene.js";
import { eventLink, standing } from "values.js";
import { content, eventAt, lastSeq } from "world.js";

const PAGE = 10;
const OUTLINE_PAGE = 30;
const [ROOT, ARC, CHAPTER, BEAT] = [0, 1, 2, 3];
const TONES = { completed: "good", failed: "error", in_progress: "warning", pending: "plain" };
const STATUSES = {
  completed: "written",
  in_progress: "being written",
  pending: "to write",
  failed: "failed",
};
const STANDINGS = {
  planned: "no prose has shown it yet",
  confirmed: "the prose shows it",
  unconfirmed: "the prose was read, and does not show it",
};

const nodes = content.book?.nodes ?? [];
const within = (top) =>
  top.level === ROOT ? nodes : nodes.filter((node) => `${node.path}/`.startsWith(`${top.path}/`));
const beatsIn = (top) => within(top).filter((node) => node.level === BEAT);
const ordinal = (node) => node.path.slice(node.path.lastIndexOf("-") + 1);

export const bookTab = content.book && {
  name: "book",
  label: "Book",
  isWide: true,
  draw,
  moment: () => lastSeq,
};

function draw() {
  const parts = nodes.filter((node) => node.level < BEAT);
  const chosen = parts.find((node) => node.path === place.node) ?? nodes[ROOT];
  const branches = parts.map((node) => branch(node, node === chosen));
  const tree = h(
    "nav",
    { "aria-label": "The tree", "data-grid": "", "data-scrolls": "" },
    branches,
  );
  return h("div.book", null, tree, h("div", null, place.query.trim() ? matches() : part(chosen)));
}

const open = (path) => go({ node: path, query: "" });

function titleOf({ level, title, about, path, status }) {
  const position = ordinal({ path });
  if (level === ARC) return title || `Arc ${position}`;
  if (level !== CHAPTER) return title;
  if (title) return `${position}. ${title}`;
  const isPlanned = about || status === "completed" || beatsIn({ path }).some((b) => b.title);
  return isPlanned ? `Chapter ${position}` : `${position}. Not planned`;
}

const pip = ({ status }) => h(`i.pip.${TONES[status]}`, { title: STATUSES[status] });

function branch(node, isChosen) {
  const isLeaf = node.level === CHAPTER;
  const flags = (node.level === ARC ? [node] : within(node)).flatMap((each) => each.flags).length;
  const label = [
    h("bdi", null, node.level === ROOT ? "Outline" : titleOf(node)),
    h(
      "span.pips",
      null,
      isLeaf && beatsIn(node).map(pip),
      node.status !== "completed" && statusBadge(node),
      flags > 0 && badge("warning", counted(flags, "flag")),
    ),
  ];
  const attributes = { "aria-current": isChosen, "--level": node.level };
  const choice = button(".branch", node.path, () => open(node.path), attributes, label);
  return h("div", { "data-row": "" }, choice);
}

const statusBadge = (node) =>
  badge(
    TONES[node.status],
    node.status === "pending" && node.level < BEAT ? "to plan" : STATUSES[node.status],
  );
const extent = (node) => `${number(node.words)} of ${counted(node.target, "word")}`;

function part(node) {
  const about = node.level === ROOT ? content.book.premise : node.about;
  const next = nodes.slice(nodes.indexOf(node) + 1).find((each) => each.level === CHAPTER);
  return [
    h("h2.heading", { dir: "auto" }, titleOf(node)),
    h("p.byline", null, extent(node)),
    about && h("p.prose.about", { dir: "auto" }, about),
    node.level === CHAPTER ? beatsIn(node).map(beat) : outline(node),
    diagnostics(node.path, node.flags),
    next && button(".control.onward", "onward", () => open(next.path), null, `${titleOf(next)} ›`),
  ];
}

function outline(top) {
  const parts = within(top).filter((node) => node !== top && node.level < BEAT);
  const list = (shown) =>
    h(
      "div.outline",
      { "data-grid": "" },
      shown.map((node) => outlined(node)),
    );
  return [legend(), paged(`outline ${top.path}`, parts, OUTLINE_PAGE, list)];
}

function legend() {
  const pips = Object.entries(STATUSES).map(([status, words]) =>
    h("span", null, pip({ status }), words),
  );
  const standings = Object.entries(STANDINGS).map(([name, words]) =>
    h("span", null, standing({ standing: name }), words),
  );
  return [h("p.legend", null, "A beat is", pips), h("p.legend", null, "A change is", standings)];
}

function outlined(node, hasBeats = true) {
  const title = button(".link", `outline ${node.path}`, () => open(node.path), null, titleOf(node));
  const beats = node.level === CHAPTER && hasBeats ? beatsIn(node) : [];
  return h(
    "section",
    null,
    h(node.level === CHAPTER ? "h4" : "h3", { dir: "auto", "data-row": "" }, title),
    node.about && h("p.prose.about", { dir: "auto" }, node.about),
    diagnostics(`outline ${node.path}`, node.flags),
    h("ol", null, beats.map(outlinedBeat)),
  );
}

function outlinedBeat(node) {
  const counts = Map.groupBy(node.readings, (reading) => reading.standing);
  const changes = Object.keys(STANDINGS).filter((name) => counts.has(name));
  const words = node.title ? h("bdi", null, node.title) : h("i.muted", null, "Not planned");
  const badges = changes.map((name) => standing({ standing: name }));
  const flags = diagnostics(`outline ${node.path}`, node.flags);
  return h("li", null, pip(node), h("div", null, words, badges, flags));
}

function matches() {
  const textsOf = (node) => [
    ...[node.path, titleOf(node), node.about, node.text, ...node.plan],
    ...node.flags.flatMap(diagnosticTexts),
  ];
  const found = searched(nodes.slice(1), textsOf);
  if (!found.length) return empty("Nothing in the book matches.");
  const match = (node) => (node.level === BEAT ? beat(node) : outlined(node, false));
  return paged("beats", found, PAGE, (shown) => h("div.outline", null, shown.map(match)));
}

function beatLink({ path }) {
  const chapter = path.slice(0, path.lastIndexOf("/"));
  const label = `Chapter ${ordinal({ path: chapter })}, beat ${ordinal({ path })}`;
  return button(".link", `open ${path}`, () => open(chapter), { title: path }, label);
}

function beat(node) {
  const event = node.seq && eventAt(node.seq);
  const isDraft = node.status === "failed" && node.text;
  return h(
    "article.beat",
    null,
    h(
      "p.byline",
      null,
      [beatLink(node), ` · ${extent(node)} `],
      event && ["· ", eventLink(node.seq, node.path), " "],
      node.status !== "completed" && statusBadge(node),
    ),
    node.title && h("p.byline", null, "Asked: ", h("q", null, node.title)),
    !node.text && node.plan.map((words) => h("p.prose.about", { dir: "auto" }, words)),
    isDraft && h("p.refused", null, "This is its best draft, which is not in the book."),
    node.text && passage(node.text, event?.steps),
    event && effect(node.path, event),
    diagnostics(node.path, node.flags, node.seq ?? lastSeq),
  );
}
