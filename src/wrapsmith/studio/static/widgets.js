// Small parts that several panels use.

import { h } from "./dom.js";

const PATHS = {
  check: "M3 8.5l3.2 3.2L13 4.8",
  close: "M4 4l8 8M12 4l-8 8",
  doubt: "M5.2 5.6a2.8 2.8 0 1 1 4.2 2.4C8.5 8.5 8 9.1 8 10.1M8 13v.1",
  down: "M4 6l4 4 4-4",
  download: "M8 2.5v8M4.8 7.5L8 10.7l3.2-3.2M3 13.5h10",
  empty: "M4 8h8",
  lower: "M8 3v10M4 9l4 4 4-4",
  mend: "M13 8a5 5 0 1 1-1.6-3.7M13 2.5v3h-3",
  plus: "M8 3v10M3 8h10",
  pointer: "M3.5 2.5l9.5 4.6-4.2 1.6L7.2 13z",
  raise: "M8 13V3M4 7l4-4 4 4",
  redo: "M10.5 3l3 3-3 3M13.5 6H6.5a3.5 3.5 0 0 0 0 7H9",
  trash: "M2.8 4.5h10.4M6 4.5v-2h4v2M4.2 4.5l.6 9h6.4l.6-9",
  undo: "M5.5 3l-3 3 3 3M2.5 6h7a3.5 3.5 0 0 1 0 7H7",
  warn: "M8 2.2l6.3 11H1.7zM8 6.6v3M8 11.4v.1",
};
const STATUS_ICONS = { ok: "check", doubted: "doubt", recovered: "mend", suspect: "warn", missing: "empty" };
const COLOURS = ["#2563eb", "#c2410c", "#15803d", "#9333ea", "#be185d", "#0e7490", "#a16207", "#475569"];

export const colour = (column) => COLOURS[column % COLOURS.length];

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const icon = (name) =>
  h("svg", { class: "icon", viewBox: "0 0 16 16", "aria-hidden": true }, h("path", { d: PATHS[name] }));

export const statusIcon = (status) => h("span", { class: `status ${status}` }, icon(STATUS_ICONS[status]));

// The number goes with the colour everywhere, for those who cannot tell the colours apart.
export const badge = (column) =>
  h("span", { class: "badge", style: `background: ${colour(column)}`, "aria-hidden": true }, column + 1);

// The second click of a double-click would act on whatever has taken the button's place, unless it `repeats`.
export const button = (label, onclick, { repeats, ...props } = {}) =>
  h("button", { type: "button", onclick: (event) => (repeats || event.detail < 2) && onclick(event), ...props }, label);

export const iconButton = (name, label, onclick, props) =>
  button(icon(name), onclick, { class: "quiet square", "aria-label": label, title: label, ...props });

export const select = (options, value, onchoose, props) =>
  h(
    "select",
    { value, onchange: (event) => onchoose(event.target.value), ...props },
    options.map(([option, label]) => h("option", { value: option }, label)),
  );

export const labelled = (label, control) => h("label", { class: "labelled" }, h("span", null, label), control);

export const checkbox = (label, checked, ontoggle, props) =>
  h(
    "label",
    { class: "check", ...props },
    h("input", { type: "checkbox", checked, onchange: (event) => ontoggle(event.target.checked) }),
    label,
  );

/** A form that hands its inputs' values, by name, to `onsubmit`. */
export function form(onsubmit, props, ...children) {
  const submit = (event) => {
    event.preventDefault();
    onsubmit(Object.fromEntries(new FormData(event.target)), event.target);
  };
  return h("form", { onsubmit: submit, autocomplete: "off", spellcheck: "false", ...props }, children);
}
