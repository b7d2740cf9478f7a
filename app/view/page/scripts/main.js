// Start the page, and draw each region again when what it shows has changed.

import { bibleTab } from "bible.js";
import { bookTab } from "book.js";
import { details, findings, hasManuscript } from "canon.js";
import { button, byId, byKey, fill, h, number } from "dom.js";
import { findingsTab } from "findings.js";
import { drawInspector } from "inspector.js";
import { listenToKeys, placeTabStops } from "keyboard.js";
import { manuscriptTab } from "manuscript.js";
import { setUpMasthead } from "masthead.js";
import { go, place, start } from "place.js";
import { rejectionsTab } from "rejections.js";
import { rulesTab } from "rules.js";
import { drawScene } from "scene.js";
import { setUpSlider, updateSlider } from "slider.js";
import { stateTab } from "state.js";
import { storyTab } from "story.js";
import { timelineTab } from "timeline.js";
import { violationsTab } from "violations.js";
import { content } from "world.js";

const hasFindings = findings.length > 0 || content.story.after !== null;
const isForReading = hasManuscript || details.length > 0 || content.observer;

/**
 * A tab is `{name, label, count, isWide, draw, moment}`, and the first is where the page opens.
 * `moment` is what it needs of the slider. A wide one does without the event's card.
 */
const TABS = [
  hasFindings && findingsTab,
  bookTab,
  isForReading && bibleTab,
  manuscriptTab,
  !hasFindings && findingsTab,
  stateTab,
  !isForReading && bibleTab,
  timelineTab,
  storyTab,
  rejectionsTab,
  violationsTab,
  rulesTab,
].filter(Boolean);

const drawnFor = new Map();
let opener = null;
let chosen;
let followed = {};

function redraw({ isReturn = false } = {}) {
  const tab = TABS.find((each) => each.name === place.tab) ?? TABS[0];
  const focus = focused();
  document.body.dataset.tab = tab.name;
  document.body.classList.toggle("wide", Boolean(tab.isWide));
  byId("panel").setAttribute("aria-label", tab.label);
  byId("panel").style.setProperty("--at", place.at);
  if (byId("search").value !== place.query) byId("search").value = place.query;
  updateSlider();
  refresh("tabs", tab.name, () => TABS.map((each) => tabButton(each, each === tab)));
  refresh("panel", tab.moment ? { ...place, at: tab.moment(), sought: null } : place, tab.draw);
  refresh("scene", place, drawScene);
  refresh("inspector", place, drawInspector);
  moveFocus(focus);
  follow(tab, isReturn);
}

/** Show what the reader has gone to. They may have scrolled since, and Back restores that. */
function follow(tab, isReturn) {
  const { node, chapter, subject, mark, sought } = place;
  const before = followed;
  followed = { page: JSON.stringify([tab.name, node, chapter, subject, mark]), sought };
  if (isReturn || (followed.page === before.page && sought === before.sought)) return;
  const current = byId("panel").querySelector(".current");
  const branch = byId("panel").querySelector("nav [aria-current=true]");
  if (branch) scrollWithin(branch.closest("nav"), branch);
  const main = document.querySelector("main");
  if (current) current.scrollIntoView({ block: current.matches("mark") ? "center" : "nearest" });
  else if (followed.page !== before.page && main.getBoundingClientRect().top < 0) {
    main.scrollIntoView();
  }
}

/** `scrollIntoView` would move the page too. */
function scrollWithin(list, item) {
  const [outer, inner] = [list.getBoundingClientRect(), item.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) list.scrollTop += inner.top - outer.top;
}

function tabButton({ name, label, count }, isOpen) {
  const attributes = { role: "tab", "aria-selected": isOpen, "aria-controls": "panel" };
  const tally = count > 0 && [" ", h("span.count", null, number(count))];
  return button("", name, () => go({ tab: name }), attributes, label, tally);
}

function refresh(id, inputs, draw) {
  const stamp = JSON.stringify(inputs);
  if (drawnFor.get(id) === stamp) return;
  drawnFor.set(id, stamp);
  const region = byId(id);
  const scrollers = () => [...region.querySelectorAll("[data-scrolls]")];
  const offsets = new Map(scrollers().map((s) => [s.dataset.scrolls, [s.scrollLeft, s.scrollTop]]));
  placeTabStops(fill(region, draw()));
  for (const each of scrollers()) each.scrollTo(...(offsets.get(each.dataset.scrolls) ?? [0, 0]));
}

function focused() {
  const { dataset, selectionStart, selectionEnd, parentElement } = document.activeElement;
  const region = parentElement?.closest("[id]");
  return dataset.key ? { key: dataset.key, region, caret: [selectionStart, selectionEnd] } : null;
}

function refocus({ region, key, caret }) {
  const element = byKey(region, key) ?? region;
  element.focus({ preventScroll: true });
  if (element.matches("input")) element.setSelectionRange(...caret);
}

/** A choice takes the focus to the inspector, and closing that gives it back. */
function moveFocus(focus) {
  const choice = place.entity && `${place.entity} ${place.step}`;
  const [isNew, inspector] = [chosen !== undefined && choice !== chosen, byId("inspector")];
  chosen = choice;
  if (isNew && choice && focus?.region !== inspector) {
    opener = focus;
    inspector.focus({ preventScroll: true });
    // On a phone the inspector is a sheet, which would cover what was chosen.
    if (focus && !focus.region.closest("aside")) {
      byKey(focus.region, focus.key)?.scrollIntoView({ block: "nearest" });
    }
  } else {
    const target = isNew && !choice ? opener : focus;
    if (target) refocus(target);
  }
  if (isNew) inspector.scrollTop = 0;
}

start(redraw);
setUpMasthead();
setUpSlider();
listenToKeys();
byId("search").addEventListener("input", ({ target }) => go({ query: target.value }, "search"));
redraw();
