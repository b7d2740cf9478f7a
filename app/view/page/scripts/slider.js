// The controls that move through the log.

import { findings, openPlace } from "canon.js";
import { button, byId, counted, fill, number } from "dom.js";
import { placeTabStops } from "keyboard.js";
import { place, slideTo } from "place.js";
import { openRejection } from "rejections.js";
import { chapterAt, content, lastSeq } from "world.js";

const MARK_PLACES = 100;

export function setUpSlider() {
  for (const input of [byId("slider"), byId("seq")]) input.max = lastSeq;
  byId("slider").addEventListener("input", ({ target }) => slideTo(target.valueAsNumber));
  byId("seq").addEventListener("change", ({ target }) => slideTo(target.valueAsNumber));
  byId("earlier").addEventListener("click", () => slideTo(place.at - 1));
  byId("later").addEventListener("click", () => slideTo(place.at + 1));
  byId("seq").style.setProperty("--digits", String(lastSeq).length);
  fill(byId("last"), `of ${number(lastSeq)}`);
  placeTabStops(fill(byId("marks"), dots()));
}

export function updateSlider() {
  const chapter = chapterAt(place.at);
  byId("slider").value = byId("seq").value = place.at;
  byId("slider").setAttribute("aria-valuetext", `event ${place.at} of ${lastSeq}`);
  byId("earlier").setAttribute("aria-disabled", place.at === 1);
  byId("later").setAttribute("aria-disabled", place.at === lastSeq);
  fill(byId("chapter"), chapter !== null && `Ch. ${chapter}`);
}

/** A dot leads to the first of the findings or rejections that stand there. */
function dots() {
  const refused = content.rejections.map(({ after_seq: seq }, index) => {
    return { seq, noun: "rejection", open: () => openRejection(index) };
  });
  const found = findings.flatMap(({ at }) => {
    return at?.section.seq
      ? { seq: at.section.seq, noun: "finding", open: () => openPlace(at) }
      : [];
  });
  const along = ({ seq }) => Math.round(((seq - 1) / (lastSeq - 1 || 1)) * MARK_PLACES);
  const all = [...found, ...refused].sort((a, b) => a.seq - b.seq);
  return [...Map.groupBy(all, along)].map(([x, own]) => {
    const nouns = [...Map.groupBy(own, ({ noun }) => noun)];
    const what = nouns.map(([noun, { length }]) => counted(length, noun)).join(" and ");
    const label = `${what} at event ${own[0].seq}`;
    const attributes = { "--x": x / MARK_PLACES, title: label, "aria-label": label };
    return button(".dot", `dot ${x}`, own[0].open, attributes);
  });
}
