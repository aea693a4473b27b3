// Edit an XPath, with its matches shown on the page and in the table as it is typed.

import { h } from "./dom.js";
import { act, columnOf, nameOf, request, store, update } from "./store.js";
import { button, count, labelled } from "./widgets.js";

const PAUSE = 120;
let waiting;

export function xpathEditor({ path, xpath, rest }) {
  const draft = store.draft && nameOf(store.draft.field) === nameOf(path) ? store.draft : null;
  const apply = () => store.draft && act({ do: "rewrite", field: path, xpath: store.draft.xpath });
  const onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    apply();
  };
  const input = {
    value: draft?.xpath ?? xpath,
    rows: 2,
    spellcheck: "false",
    "aria-label": "XPath",
    "aria-invalid": Boolean(draft?.error),
    oninput: ({ target }) => preview(path, target.value),
    onkeydown,
  };
  return h(
    "div",
    { class: "xpath" },
    labelled("XPath", h("textarea", input)),
    rest.map((line) => h("code", { class: "muted" }, line)),
    draft?.error && h("p", { class: "problem", role: "status" }, draft.error),
    draft &&
      h(
        "div",
        { class: "row" },
        h("span", { class: "muted gap", role: "status" }, !draft.error && matches(draft)),
        button("Cancel", () => update({ draft: null }), { class: "quiet" }),
        button("Apply", apply, { class: "primary", disabled: Boolean(draft.error) }),
      ),
  );
}

function preview(field, xpath) {
  const isLatest = () => store.draft?.xpath === xpath;
  update({ draft: { field, xpath, rows: store.draft?.rows } });
  clearTimeout(waiting);
  waiting = setTimeout(
    () =>
      request("preview", { sheet: store.view.sheet, field, xpath }).then(
        (rows) => isLatest() && update({ draft: { field, xpath, rows } }),
        (error) => isLatest() && update({ draft: { field, xpath, error: error.message } }),
      ),
    PAUSE,
  );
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
