// The list of fields, and typing a value instead of clicking it.

import { $, h, render } from "./dom.js";
import { convert, settings } from "./settings.js";
import { act, columnOf, nameOf, store, update } from "./store.js";
import { badge, button, count, form, iconButton, labelled, statusIcon } from "./widgets.js";
import { applyDraft, ruleEditor } from "./xpath.js";

export function drawFields(changes = {}) {
  const { fields, records } = store.view;
  render(
    $("fields"),
    h("div", { class: "title" }, h("h2", null, "Fields"), shape()),
    h("ul", { class: "cards" }, records && recordsCard(records), fields.map(fieldCard)),
    !fields.length && h("p", { class: "placeholder" }, "No fields yet. Click a value on the page, or type one below."),
    typing(),
  );
  if ("unfolded" in changes) document.querySelector(".unfolded")?.scrollIntoView({ block: "nearest" });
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

function card(path, heading, details, doubt) {
  const name = nameOf(path);
  const isUnfolded = store.unfolded === name;
  const toggle = iconButton(
    "down",
    `Settings of ${name || "the records"}`,
    // A rule that is being typed would be out of sight, and lost to the next one.
    async () => (await applyDraft()) && update({ unfolded: isUnfolded ? null : name }),
    { "aria-expanded": isUnfolded },
  );
  return h(
    "li",
    { class: isUnfolded ? "card unfolded" : "card", style: `margin-left: ${Math.max(path.length - 1, 0) * 18}px` },
    h("div", { class: "heading" }, heading, toggle),
    doubt && doubtLine(path, doubt),
    isUnfolded && h("div", { class: "details" }, details()),
  );
}

function doubtLine(path, doubt) {
  const { repairs, unrecovered, questions } = store.view;
  const isWaiting =
    [...repairs.map(({ field }) => field), ...unrecovered].includes(path[0] ?? "_records") ||
    questions.some(({ field }) => nameOf(field) === nameOf(path));
  const trust = () => act({ do: "trust", field: path });
  const label = `${nameOf(path) || "The records"}: it is right`;
  return h(
    "div",
    { class: "doubt" },
    h("span", null, doubt),
    !isWaiting && button("It is right", trust, { "aria-label": label }),
  );
}

function recordsCard(records) {
  const heading = [
    h("span", { class: "badge outline" }),
    h("span", { class: "name" }, "Records"),
    h("span", { class: "muted" }, store.view.rows.length.toLocaleString("en")),
  ];
  const onchange = ({ target }) => act({ do: "paging", xpath: target.value });
  const paging = h("input", {
    type: "text",
    value: records.nextPage,
    placeholder: "None",
    spellcheck: "false",
    onchange,
  });
  const details = () => [ruleEditor({ ...records, path: [] }), labelled("The link to the next page", paging)];
  return card([], heading, details, records.doubt);
}

function fieldCard(field) {
  const { path, isGroup } = field;
  const rename = async ({ target }) => {
    const name = target.value.trim();
    if (name !== path.at(-1) && !(await act({ do: "rename", field: path, name }))) target.value = path.at(-1);
  };
  const name = h("input", {
    type: "text",
    class: "name bare",
    value: path.at(-1),
    spellcheck: "false",
    "aria-label": `Name of ${nameOf(path)}`,
    title: "Click to rename",
    onchange: rename,
    onkeydown: ({ key, target }) => void (key === "Escape" && (target.value = path.at(-1))),
  });
  const drop =
    store.view.suggestion !== null &&
    iconButton("close", `Drop ${nameOf(path)}`, () => act({ do: "delete", field: path }));
  const heading = isGroup
    ? [h("span", { class: "badge outline" }), name, h("span", { class: "tag" }, "sub-records")]
    : [badge(columnOf(path)), name, tags(field), fill(field), drop];
  return card(path, heading, () => settings(field), field.doubt);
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

function fill({ filled, suspect, recovered, doubt }) {
  const { rows, isList } = store.view;
  const status = suspect ? "suspect" : recovered ? "recovered" : doubt ? "doubted" : filled ? "ok" : "missing";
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
