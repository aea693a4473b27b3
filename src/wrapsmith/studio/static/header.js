// The open pages with their status, undo and redo, and saving.

import { $, h, render } from "./dom.js";
import { askForPage } from "./opening.js";
import { save, showCommand } from "./saving.js";
import { act, showSheet, store } from "./store.js";
import { button, count, icon, iconButton, statusIcon } from "./widgets.js";

export function drawHeader() {
  const { sheets, sheet, canUndo, canRedo, fields, isUnsaved, command } = store.view;
  const isSaved = fields.length > 0 && !isUnsaved;
  document.title = `${isUnsaved ? "• " : ""}wrapsmith studio`;
  render(
    $("tabs"),
    h("ul", null, sheets.map(tab)),
    sheet !== null && button([icon("plus"), "Add page"], askForPage, { class: "quiet" }),
  );
  render(
    $("toolbar"),
    iconButton("undo", "Undo", () => act({ do: "undo" }), { "aria-disabled": !canUndo, title: "Undo (Ctrl+Z)" }),
    iconButton("redo", "Redo", () => act({ do: "redo" }), { "aria-disabled": !canRedo, title: "Redo (Ctrl+Shift+Z)" }),
    button("Run on the whole site", showCommand, { disabled: !fields.length || !command?.length }),
    button(isSaved ? [icon("check"), "Saved"] : "Save wrapper", save, {
      class: isUnsaved ? "primary save" : "save",
      disabled: !fields.length,
    }),
  );
}

function tab({ id, name, label, status, reason, count: records }) {
  const isCurrent = id === store.view.sheet;
  const described = status ? `${label}: ${status}, ${count(records, "record")}` : label;
  return h(
    "li",
    { class: isCurrent ? "current" : null },
    button(
      [
        status && statusIcon(status),
        h("span", { class: "clipped" }, label),
        status && store.view.isList && h("span", { class: "tally" }, records.toLocaleString("en")),
      ],
      () => showSheet(id),
      {
        class: "quiet",
        "aria-current": isCurrent && "page",
        "aria-label": described,
        title: `${name}\n${reason}`.trim(),
      },
    ),
    isCurrent && iconButton("close", `Close ${label}`, () => act({ do: "close", sheet: id })),
  );
}
