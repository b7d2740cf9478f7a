// Shortcuts, and arrow keys in each `[data-grid]`, which is one stop for the Tab key.

import { byId } from "dom.js";
import { go, place, slideTo } from "place.js";

const SHORTCUTS = new Map([
  ["[", () => slideTo(place.at - 1)],
  ["]", () => slideTo(place.at + 1)],
  ["/", () => byId("search").focus()],
]);

const buttonsIn = (element) => [...element.querySelectorAll("button")];

/** Of grids within grids, the outermost counts. */
function gridOf(element) {
  const grid = element?.closest("[data-grid]");
  return grid && (gridOf(grid.parentElement) ?? grid);
}

export function listenToKeys() {
  addEventListener("keydown", (event) => {
    // AltGr, which many layouts need for brackets, is reported as Ctrl and Alt together.
    if (event.metaKey || (event.ctrlKey && !event.altKey)) return;
    const isTyping = event.target.matches("input:not([type=range]), select");
    const grid = !isTyping && gridOf(event.target);
    const next = grid && !event.altKey && neighbour(grid, event.target, event.key);
    if (event.key === "Escape" && !isTyping) go({ entity: null });
    else if (SHORTCUTS.has(event.key) && !isTyping) SHORTCUTS.get(event.key)();
    else if (next) next.focus();
    else return;
    event.preventDefault();
  });
  addEventListener("focusin", ({ target, relatedTarget }) => {
    const grid = gridOf(target);
    if (grid && target.matches("button")) makeTabStop(grid, target);
    // A browser leaves alone what is partly in sight, though a fixed column may cover that part.
    if (relatedTarget && target.matches("main :is(button, input, select):focus-visible")) {
      target.scrollIntoView({ block: "nearest", inline: "nearest" });
    }
  });
}

export function placeTabStops(region) {
  const inner = region.querySelectorAll("[data-grid]:not([data-grid] *)");
  for (const grid of region.matches("[data-grid]") ? [region] : inner) {
    const chosen = grid.querySelector(
      "[aria-selected=true], [aria-current=true], [aria-pressed=true]",
    );
    makeTabStop(grid, chosen ?? grid.querySelector("button"));
  }
}

function makeTabStop(grid, stop) {
  for (const each of buttonsIn(grid)) each.tabIndex = each === stop ? 0 : -1;
}

function neighbour(grid, current, key) {
  const row = current.closest("[data-row]") ?? grid;
  const across = buttonsIn(row);
  const rows = [...grid.querySelectorAll("[data-row]")];
  const nearestIn = (other) => {
    const left = (element) => element.getBoundingClientRect().left;
    const distance = (element) => Math.abs(left(element) - left(current));
    return other && buttonsIn(other).sort((a, b) => distance(a) - distance(b))[0];
  };
  switch (key) {
    case "ArrowLeft":
      return across[across.indexOf(current) - 1];
    case "ArrowRight":
      return across[across.indexOf(current) + 1];
    case "Home":
      return across[0];
    case "End":
      return across.at(-1);
    case "ArrowUp":
      return nearestIn(rows[rows.indexOf(row) - 1]);
    case "ArrowDown":
      return nearestIn(rows[rows.indexOf(row) + 1]);
    default:
      return undefined;
  }
}
