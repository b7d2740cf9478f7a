// What the world is, and the switch between light and dark.

import { chapters, details } from "canon.js";
import { badge, byId, counted, fill, h } from "dom.js";
import { chooseTheme, chosenTheme } from "place.js";
import { content, entities, exists, lastSeq, nameAt } from "world.js";

const HASH_DIGITS = 10;

export function setUpMasthead() {
  const hash = h("code", { title: content.head }, content.head.slice(0, HASH_DIGITS));
  const head = h("span.head", null, " · head ", hash);
  fill(
    byId("summary"),
    content.observer && badge("good", seenBy(content.observer)),
    content.description && h("span.description", { dir: "auto" }, content.description),
    h("span", null, `${size()} · branch `, h("bdi", null, content.branch), head),
  );

  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (chosenTheme() ? chosenTheme() === "dark" : system.matches);
  const paint = () => {
    document.documentElement.style.colorScheme = isDark() ? "dark" : "light";
    byId("theme").setAttribute("aria-pressed", isDark());
  };
  byId("theme").addEventListener("click", () => {
    chooseTheme(isDark() ? "light" : "dark");
    paint();
  });
  system.addEventListener("change", paint);
  paint();
}

function size() {
  const read = chapters.filter(({ origin }) => origin === "manuscript").length;
  if (read) return `${counted(read, "chapter")} · ${counted(details.length, "detail")}`;
  const present = [...entities.values()].filter((entity) => exists(entity, lastSeq)).length;
  return `${counted(lastSeq, "event")} · ${counted(present, "entity", "entities")}`;
}

function seenBy({ role, who }) {
  const name = entities.has(who) ? nameAt(entities.get(who), lastSeq) : who;
  return `As seen by ${name}${role ? ` (${role})` : ""}`;
}
