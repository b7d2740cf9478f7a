// The Book tab: the tree on one side, and on the other the chosen part, to read.

import { diagnosticTexts, diagnostics } from "diagnostics.js";
import { badge, button, counted, empty, h, number } from "dom.js";
import { paged } from "lists.js";
import { go, place, searched } from "place.js";
import { passage } from "prose.js";
import { effect } from "scene.js";
import { eventLink } from "values.js";
import { content, eventAt, lastSeq } from "world.js";

const PAGE = 10;
const [ROOT, ARC, CHAPTER, BEAT] = [0, 1, 2, 3];
const TONES = { completed: "good", failed: "error", in_progress: "warning", pending: "plain" };

const nodes = content.book?.nodes ?? [];
const within = (top) =>
  top.level === ROOT ? nodes : nodes.filter((node) => `${node.path}/`.startsWith(`${top.path}/`));
const beatsIn = (top) => within(top).filter((node) => node.level === BEAT);
const ordinal = (node) => node.path.slice(node.path.lastIndexOf("-") + 1);

export const bookTab = content.book && { name: "book", label: "Book", draw, moment: () => lastSeq };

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

function open(path) {
  go({ node: path, query: "" });
  const heading = document.querySelector(".heading");
  if (heading.getBoundingClientRect().top < 0) heading.scrollIntoView();
}

function titleOf(node) {
  if (node.level === ARC) return node.title || `Arc ${ordinal(node)}`;
  return node.level === CHAPTER ? `${ordinal(node)}. ${node.title || "Not planned"}` : node.title;
}

function branch(node, isChosen) {
  const isLeaf = node.level === CHAPTER;
  const flags = (node.level === ARC ? [node] : within(node)).flatMap((each) => each.flags).length;
  const pip = ({ status, path }) => h(`i.${TONES[status]}`, { title: `${path}: ${status}` });
  const label = [
    h("bdi", null, titleOf(node)),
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

const statusBadge = (node) => badge(TONES[node.status], node.status.replace("_", " "));
const extent = (node) => `${number(node.words)} of ${counted(node.target, "word")}`;

function part(node) {
  const about = node.level === ROOT ? content.book.premise : node.about;
  const next = nodes.slice(nodes.indexOf(node) + 1).find((each) => each.level === CHAPTER);
  return [
    h("h2.heading", { dir: "auto" }, titleOf(node)),
    h("p.byline", null, `${node.path} · ${extent(node)}`),
    about && h("p.prose.about", { dir: "auto" }, about),
    diagnostics(node.path, node.flags),
    node.level === CHAPTER ? beatsIn(node).map(beat) : flaggedUnder(node),
    next && button(".control.onward", "onward", () => open(next.path), null, `${titleOf(next)} ›`),
  ];
}

function flaggedUnder(top) {
  const flagged = within(top).filter((node) => node !== top && node.flags.length);
  const entry = (node) =>
    h("article.beat", null, pathLink(node), diagnostics(node.path, node.flags));
  return paged(`flags ${top.path}`, flagged, PAGE, (shown) => shown.map(entry));
}

function matches() {
  const textsOf = (node) => [node.title, node.text, ...node.flags.flatMap(diagnosticTexts)];
  const found = searched(beatsIn(nodes[ROOT]), textsOf);
  if (!found.length) return empty("No beat matches.");
  return paged("beats", found, PAGE, (shown) => shown.map(beat));
}

function pathLink({ path, level }) {
  const chapter = level === BEAT ? path.slice(0, path.lastIndexOf("/")) : path;
  return button(".link", `open ${path}`, () => open(chapter), null, path);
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
      [pathLink(node), ` · ${extent(node)} `],
      event && ["· ", eventLink(node.seq, node.path), " "],
      node.status !== "completed" && statusBadge(node),
    ),
    node.title && h("p.byline", null, "Asked: ", h("q", null, node.title)),
    isDraft && h("p.refused", null, "This is its best draft, which is not in the book."),
    node.text && passage(node.text, event?.steps),
    event && effect(node.path, event),
    diagnostics(node.path, node.flags),
  );
}
