// Start the page, and draw each region again when what it shows has changed.

import { bookTab } from "book.js";
import { button, byId, fill, h, number } from "dom.js";
import { drawInspector } from "inspector.js";
import { byKey, listenToKeys, placeTabStops } from "keyboard.js";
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

/** A tab is `{name, label, count, draw, moment}`. `moment` is what it needs of the slider. */
const TABS = [
  bookTab,
  stateTab,
  timelineTab,
  storyTab,
  rejectionsTab,
  violationsTab,
  rulesTab,
].filter(Boolean);

const drawnFor = new Map();
let opener = null;
let chosen;
let followed;

function redraw() {
  const tab = TABS.find((each) => each.name === place.tab) ?? TABS[0];
  const focus = focused();
  document.body.dataset.tab = tab.name;
  byId("panel").setAttribute("aria-label", tab.label);
  byId("panel").style.setProperty("--at", place.at);
  if (byId("search").value !== place.query) byId("search").value = place.query;
  updateSlider();
  refresh("tabs", tab.name, () => TABS.map((each) => tabButton(each, each === tab)));
  refresh("panel", { ...place, at: tab.moment?.() ?? place.at }, tab.draw);
  refresh("scene", place, drawScene);
  refresh("inspector", place, drawInspector);
  moveFocus(focus);
  follow(tab);
}

/** Keep the slider's event in sight, but only when it moves: the reader may have scrolled. */
function follow(tab) {
  const now = `${tab.name} ${place.at}`;
  const current = byId("panel").querySelector(".current");
  if (now !== followed) current?.scrollIntoView({ block: "nearest" });
  followed = now;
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
  const key = document.activeElement.dataset.key;
  return key ? { key, region: document.activeElement.closest("[id]") } : null;
}

/** A choice takes the focus to the inspector, and closing that gives it back. */
function moveFocus(focus) {
  const choice = place.entity && `${place.entity} ${place.step}`;
  const [isNew, inspector] = [chosen !== undefined && choice !== chosen, byId("inspector")];
  chosen = choice;
  if (isNew && choice && focus?.region !== inspector) {
    opener = focus;
    inspector.focus({ preventScroll: true });
  } else {
    const target = isNew && !choice ? opener : focus;
    if (target) (byKey(target.region, target.key) ?? target.region).focus({ preventScroll: true });
  }
  if (isNew) inspector.scrollTop = 0;
}

setUpMasthead();
setUpSlider();
listenToKeys();
byId("search").addEventListener("input", ({ target }) => go({ query: target.value }));
start(redraw);
