// The list of fields, and typing a value instead of clicking it.

import { $, h, render } from "./dom.js";
import { convert, settings } from "./settings.js";
import { act, columnOf, nameOf, store, update } from "./store.js";
import { badge, button, count, form, iconButton, statusIcon } from "./widgets.js";
import { xpathEditor } from "./xpath.js";

export function drawFields(changes = {}) {
  const { fields, records } = store.view;
  render(
    $("fields"),
    h("div", { class: "title" }, h("h2", null, "Fields"), shape()),
    h("ul", { class: "cards" }, records && recordsCard(records), fields.map(fieldCard)),
    !fields.length && h("p", { class: "placeholder" }, "No fields yet. Click a value on the page, or type one below."),
    typing(),
  );
  if ("unfolded" in changes || changes.draft) document.querySelector(".unfolded")?.scrollIntoView({ block: "nearest" });
}

function shape() {
  const { isList, isKept } = store.view;
  const option = (label, is_list) =>
    button(label, () => act({ do: "shape", is_list }), {
      "aria-pressed": isList === is_list,
      disabled: isKept && isList !== is_list,
    });
  return h(
    "div",
    { class: "segments", role: "group", "aria-label": "Each page is" },
    option("One record", false),
    option("A list", true),
  );
}

function card(path, heading, details) {
  const name = nameOf(path);
  const isUnfolded = store.unfolded === name;
  const toggle = iconButton(
    "down",
    `Settings of ${name || "the records"}`,
    () => update({ unfolded: isUnfolded ? null : name, draft: null }),
    { "aria-expanded": isUnfolded },
  );
  return h(
    "li",
    { class: isUnfolded ? "card unfolded" : "card", style: `margin-left: ${Math.max(path.length - 1, 0) * 18}px` },
    h("div", { class: "heading" }, heading, toggle),
    isUnfolded && h("div", { class: "details" }, details()),
  );
}

function recordsCard(records) {
  const heading = [
    h("span", { class: "badge outline" }),
    h("span", { class: "name" }, "Records"),
    h("span", { class: "muted" }, store.view.rows.length.toLocaleString("en")),
  ];
  return card([], heading, () => xpathEditor({ ...records, path: [] }));
}

function fieldCard(field) {
  const { path, isGroup } = field;
  const rename = async ({ target }) => {
    const [name, wasUnfolded] = [target.value.trim(), store.unfolded === nameOf(path)];
    if (!(await act({ do: "rename", field: path, name }))) target.value = path.at(-1);
    else if (wasUnfolded) update({ unfolded: nameOf([...path.slice(0, -1), name]) });
  };
  const name = h("input", {
    type: "text",
    class: "name bare",
    value: path.at(-1),
    spellcheck: "false",
    "aria-label": `Name of ${nameOf(path)}`,
    title: "Click to rename",
    onchange: rename,
  });
  const heading = isGroup
    ? [h("span", { class: "badge outline" }), name, h("span", { class: "tag" }, "sub-records")]
    : [badge(columnOf(path)), name, tags(field), fill(field)];
  return card(path, heading, () => settings(field));
}

function tags({ path, type, many, suggested }) {
  return [
    many && h("span", { class: "tag" }, "several"),
    type !== "text" && h("span", { class: "tag" }, type),
    suggested &&
      button(`${suggested}?`, () => convert(path, suggested), {
        class: "tag offer",
        "aria-label": `Give ${nameOf(path)} the type ${suggested}`,
        title: `Convert it to the type ${suggested}`,
      }),
  ];
}

function fill({ filled, suspect, recovered }) {
  const { rows, isList } = store.view;
  const status = suspect ? "suspect" : recovered ? "recovered" : filled ? "ok" : "missing";
  const title = `${status}: a value in ${filled} of ${count(rows.length, "record")}`;
  return h(
    "span",
    { class: "fill muted", title, role: "img", "aria-label": title },
    isList && filled < rows.length && `${filled}/${rows.length}`,
    statusIcon(status),
  );
}

function typing() {
  const add = async ({ name, value }, element) => {
    const known = store.view.fields.find(({ path }) => nameOf(path) === name.trim())?.path;
    if (await act({ do: "show", value, field: known ?? (name.trim() ? [name.trim()] : null) })) element.reset();
  };
  return form(
    add,
    { class: "row typing" },
    h("input", {
      type: "text",
      name: "value",
      required: true,
      "aria-label": "A value on the page",
      placeholder: "Type a value",
    }),
    h("input", {
      type: "text",
      name: "name",
      "aria-label": "Its field's name, if you want to choose",
      placeholder: "field",
    }),
    h("button", null, "Add"),
  );
}
