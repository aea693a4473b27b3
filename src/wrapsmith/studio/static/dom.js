// Describe elements with `h`, and let `render` update the real ones in place, so that focus and typing survive.
// Strings only ever become text nodes or attribute values: nothing here parses HTML.

const SVG = "http://www.w3.org/2000/svg";
const drawn = new WeakMap();

export const $ = (id) => document.getElementById(id);

export const h = (tag, props, ...children) => ({ tag, props: props ?? {}, children: children.flat(Infinity) });

export function render(parent, ...children) {
  const wanted = children.flat(Infinity);
  while (parent.childNodes.length > wanted.length) parent.lastChild.remove();
  wanted.forEach((child, place) => {
    const old = parent.childNodes[place];
    const node = child?.tag ? element(old, child) : text(old, child);
    if (!old) parent.append(node);
    else if (node !== old) old.replaceWith(node);
  });
}

// A child that is `false` or `null` keeps its place as an empty text, so its neighbours stay the same elements.
function text(old, child) {
  const data = child === false ? "" : String(child ?? "");
  if (old?.nodeType !== Node.TEXT_NODE) return new Text(data);
  if (old.data !== data) old.data = data;
  return old;
}

function element(old, { tag, props, children }) {
  const isSame = old?.localName === tag;
  const node = isSame
    ? old
    : tag === "svg" || tag === "path"
      ? document.createElementNS(SVG, tag)
      : document.createElement(tag);
  const before = drawn.get(node) ?? {};
  render(node, children);
  for (const name of Object.keys({ ...before, ...props })) assign(node, name, props[name], before[name]);
  drawn.set(node, props);
  return node;
}

function assign(node, name, value, before) {
  if (name.startsWith("on") || name === "checked") node[name] = value ?? null;
  else if (name === "value") {
    const isBeingTyped = node === document.activeElement && node.localName !== "select" && value === before;
    if (!isBeingTyped) node.value = value ?? "";
  } else if (value === before) return;
  else if (name === "style") node.style.cssText = value ?? "";
  else if (value === null || value === undefined || (value === false && !name.startsWith("aria-")))
    node.removeAttribute(name);
  else node.setAttribute(name, value);
}
