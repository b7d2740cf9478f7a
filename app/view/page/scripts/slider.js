// The controls that move through the log.

import { byId, fill, h, number } from "dom.js";
import { go, place } from "place.js";
import { content, lastSeq } from "world.js";

const MARK_PLACES = 300;

export function setUpSlider() {
  for (const input of [byId("slider"), byId("seq")]) input.max = lastSeq;
  byId("slider").addEventListener("input", ({ target }) => go({ at: target.valueAsNumber }));
  byId("seq").addEventListener("change", ({ target }) => go({ at: target.valueAsNumber }));
  byId("earlier").addEventListener("click", () => go({ at: place.at - 1 }));
  byId("later").addEventListener("click", () => go({ at: place.at + 1 }));
  byId("seq").style.setProperty("--digits", String(lastSeq).length);
  fill(byId("last"), `of ${number(lastSeq)}`);

  const along = (seq) => Math.round(((seq - 1) / (lastSeq - 1 || 1)) * MARK_PLACES) / MARK_PLACES;
  const places = new Set(content.rejections.map((note) => along(note.after_seq)));
  fill(
    byId("marks"),
    [...places].map((x) => h("i", { "--x": x, title: "A rejection" })),
  );
}

export function updateSlider() {
  byId("slider").value = byId("seq").value = place.at;
  byId("slider").setAttribute("aria-valuetext", `event ${place.at} of ${lastSeq}`);
  byId("earlier").setAttribute("aria-disabled", place.at === 1);
  byId("later").setAttribute("aria-disabled", place.at === lastSeq);
}
