// The one way in which the page makes elements. A string always becomes text, never markup.

/** `h("p.muted", {title}, child, ...)`. Children may be nested in arrays; null and false vanish. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** The same for a part of a drawing. */
export function drawn(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) {
    if (child != null && child !== false) element.append(child);
  }
  return element;
}

/** `key` names the button across redraws, so that it keeps the focus. */
export function button(classes, key, onclick, attributes, ...children) {
  const own = { type: "button", "data-key": key, onclick };
  return h(`button${classes}`, { ...own, ...attributes }, children);
}

export const byId = (id) => document.getElementById(id);
export const byKey = (region, key) => region.querySelector(`[data-key="${CSS.escape(key)}"]`);
export const number = (value) => value.toLocaleString("en");
export const badge = (tone, text) => h(`span.badge.${tone}`, null, text);
export const empty = (text) => h("p.empty", null, text);

export function counted(count, noun, plural = `${noun}s`) {
  return `${number(count)} ${count === 1 ? noun : plural}`;
}
