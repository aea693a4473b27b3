// Edit a rule, with its matches shown on the page and in the table as it is typed.

import { h } from "./dom.js";
import { act, columnOf, complain, nameOf, request, store, update } from "./store.js";
import { button, count, labelled } from "./widgets.js";

const PAUSE = 120;
let waiting;

/** Resolves to whether nothing that was typed is left unapplied. */
export function applyDraft() {
  const { field, xpath, keys } = store.draft ?? {};
  return field ? act({ do: "rewrite", field, xpath, keys }) : Promise.resolve(true);
}

export function ruleEditor({ path, xpath, keys }) {
  const draft = store.draft && nameOf(store.draft.field) === nameOf(path) ? store.draft : null;
  const typed = { field: path, xpath: draft?.xpath ?? xpath, keys: draft?.keys ?? null };
  const box = (label, value, key, props) =>
    labelled(
      label,
      h("textarea", {
        value,
        rows: Math.max(value.split("\n").length, key === "xpath" ? 2 : 1),
        spellcheck: "false",
        "aria-label": label,
        "aria-invalid": Boolean(draft?.error),
        oninput: ({ target }) => preview({ ...typed, [key]: target.value }),
        onkeydown: (event) => {
          if (event.key !== "Enter" || (key === "keys" && !event.ctrlKey && !event.metaKey)) return;
          event.preventDefault();
          applyDraft();
        },
        ...props,
      }),
    );
  return h(
    "div",
    { class: "xpath" },
    box("XPath", typed.xpath, "xpath"),
    box("Other keys", typed.keys ?? keys, "keys", { placeholder: 'Such as: before = ","' }),
    draft?.error && h("p", { class: "problem", role: "status" }, draft.error),
    Boolean(draft?.note) && h("p", { class: "caution", role: "status" }, draft.note),
    draft &&
      h(
        "div",
        { class: "row" },
        h("span", { class: "muted gap", role: "status" }, !draft.error && matches(draft)),
        button("Cancel", () => update({ draft: null }), { class: "quiet" }),
        button("Apply", applyDraft, { class: "primary", disabled: Boolean(draft.error) }),
      ),
  );
}

export function preview({ field, xpath, keys }) {
  const typed = { field, xpath, keys };
  const draft = { ...typed, rows: store.draft?.rows };
  const show = (result) => store.draft === draft && update({ draft: { ...typed, ...result } });
  update({ draft });
  clearTimeout(waiting);
  waiting = setTimeout(() => {
    if (store.draft !== draft || store.pending) return; // the next view asks again
    request("preview", { sheet: store.view.sheet, version: store.view.version, ...typed }).then(show, (error) =>
      error.kind === "StaleVersion" ? store.pending || complain(error) : show({ error: error.message }),
    );
  }, PAUSE);
}

function matches({ field, rows }) {
  const column = columnOf(field);
  if (!rows) return "…";
  if (column < 0) return count(rows.length, "record");
  return count(
    rows.reduce((sum, row) => sum + row.cells[column].values.length, 0),
    "value",
  );
}
