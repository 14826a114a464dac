"use strict";

// What both pages share. Users' text only ever becomes text nodes.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
// The golden angle keeps any number of hues apart.
const hueOf = (type) => (200 + 137.5 * data.types.indexOf(type)) % 360;
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const termsOf = (query) => folded(query).split(/\s+/).filter(Boolean);

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function fill(parent, children) {
  parent.replaceChildren();
  for (const child of children) parent.append(child);
}

function marked(text, type) {
  const mark = Object.assign(element("mark", "", text), { title: type });
  mark.style.setProperty("--hue", hueOf(type));
  return mark;
}

function button(text, action, title = "") {
  const onclick = (event) => {
    event.stopPropagation();
    action();
  };
  return Object.assign(element("button", "", text), { type: "button", onclick, title });
}

function linked(text, href) {
  if (!href) return element("span", "id", text);
  return Object.assign(element("a", "id", text), { href, target: "_blank", rel: "noreferrer" });
}

function metadataEntry([name, value]) {
  const entry = element("div", "", element("dt", "", name), element("dd", "", value));
  return Object.assign(entry, { title: value });
}

// The address holds what is shown, so that Back and a reload restore it.
function readAddress(defaults) {
  const given = new URLSearchParams(location.hash.slice(1));
  const valueOf = (key, usual) =>
    typeof usual === "number" ? Number(given.get(key) ?? usual) || 0 : (given.get(key) ?? usual);
  return Object.fromEntries(Object.entries(defaults).map(([k, usual]) => [k, valueOf(k, usual)]));
}

function writeAddress(view, defaults, isNewPlace) {
  const changed = Object.entries(view).filter(([key, value]) => value !== defaults[key]);
  try {
    history[isNewPlace ? "pushState" : "replaceState"](
      null,
      "",
      `#${new URLSearchParams(changed)}`,
    );
  } catch {
    // A notebook's frame has no address.
  }
}
