// What the world is, and the switch between light and dark.

import { byId, counted, fill, h } from "dom.js";
import { content, entities, exists, lastSeq } from "world.js";

const HASH_DIGITS = 10;

export function setUpMasthead() {
  const present = [...entities.values()].filter((entity) => exists(entity, lastSeq)).length;
  const head = h("code", { title: content.head }, content.head.slice(0, HASH_DIGITS));
  const size = `${counted(lastSeq, "event")} · ${counted(present, "entity", "entities")}`;
  fill(
    byId("summary"),
    content.description && h("span.description", { dir: "auto" }, content.description),
    h("span", null, `${size} · branch `, h("bdi", null, content.branch), " · head ", head),
  );

  const system = matchMedia("(prefers-color-scheme: dark)");
  const toggle = byId("theme");
  const setDark = (isDark) => {
    document.documentElement.style.colorScheme = isDark ? "dark" : "light";
    toggle.setAttribute("aria-pressed", isDark);
  };
  toggle.addEventListener("click", () => setDark(toggle.getAttribute("aria-pressed") !== "true"));
  system.addEventListener("change", () => setDark(system.matches));
  setDark(system.matches);
}
