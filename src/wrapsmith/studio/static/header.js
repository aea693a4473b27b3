// The open pages with their status, undo and redo, and saving.

import { $, h, render } from "./dom.js";
import { askForPage } from "./opening.js";
import { showRun } from "./running.js";
import { save, saveAs } from "./saving.js";
import { act, showSheet, store } from "./store.js";
import { button, count, icon, iconButton, statusIcon } from "./widgets.js";

let shown = null;

export function drawHeader() {
  const { sheets, sheet, canUndo, canRedo, fields, isUnsaved } = store.view;
  const isSaved = fields.length > 0 && !isUnsaved;
  document.title = `${isUnsaved ? "• " : ""}wrapsmith studio`;
  render(
    $("tabs"),
    h("ul", null, sheets.map(tab)),
    sheet !== null && button([icon("plus"), "Add page"], askForPage, { class: "quiet" }),
  );
  render(
    $("toolbar"),
    iconButton("undo", "Undo", () => act({ do: "undo" }), {
      repeats: true,
      "aria-disabled": !canUndo,
      title: "Undo (Ctrl+Z)",
    }),
    iconButton("redo", "Redo", () => act({ do: "redo" }), {
      repeats: true,
      "aria-disabled": !canRedo,
      title: "Redo (Ctrl+Shift+Z)",
    }),
    button("Run on the whole site", showRun, { disabled: !fields.length || sheet === null }),
    button(isSaved ? [icon("check"), "Saved"] : "Save wrapper", save, {
      class: isUnsaved ? "primary save" : "save",
      disabled: !fields.length,
    }),
    button("Save as…", saveAs, { class: "quiet", disabled: !fields.length }),
  );
  if (shown === sheet) return;
  shown = sheet;
  document.querySelector("#tabs .current")?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function tab({ id, name, label, status, reason, count: records, isList, link }) {
  const isCurrent = id === store.view.sheet;
  const described = status ? `${label}: ${status}, ${count(records, "record")}` : label;
  return h(
    "li",
    { class: isCurrent ? "current" : null },
    button(
      [
        status && statusIcon(status),
        link && h("span", { class: "tally" }, `${link} ›`),
        h("span", { class: "clipped" }, label),
        status && isList && h("span", { class: "tally" }, records.toLocaleString("en")),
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
