// Saving the wrapper, and the command that runs it.

import { closeDialog, problem, showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { call, store } from "./store.js";
import { button, form, labelled } from "./widgets.js";

export function save() {
  const { output, fields } = store.view;
  if (!fields.length) return;
  if (output) write(output, false, closeDialog);
  else askForName("wrapper.toml", null, closeDialog);
}

const write = (path, replace, then) =>
  call("save", { path, replace }).then(then, (error) => askForName(path, error, then));

function askForName(path, error, then) {
  showDialog(
    "Save the wrapper",
    form(
      (entered) => write(entered.path, false, then),
      { class: "row" },
      labelled("File name", h("input", { type: "text", name: "path", value: path, required: true })),
      h("button", { class: "primary" }, "Save"),
    ),
    h("p", { class: "muted" }, "A name alone is saved in the folder where you started the studio."),
    problem(error),
    error?.kind === "WouldReplace" && button(`Replace ${path}`, () => write(path, true, then), { class: "danger" }),
  );
}

export function showCommand() {
  const { command, detailCommands, output, isUnsaved } = store.view;
  const needsSaving = isUnsaved || !output;
  const copy = async ({ target }) => {
    await navigator.clipboard.writeText(command);
    target.textContent = "Copied";
  };
  const saveFirst = () => (output ? write(output, false, showCommand) : askForName("wrapper.toml", null, showCommand));
  showDialog(
    "Run on the whole site",
    h(
      "p",
      null,
      "Run this in a terminal, in the folder where you started the studio. It writes every record to rows.csv.",
    ),
    h("pre", null, command),
    command.startsWith("wrapsmith extract") &&
      h("p", { class: "muted" }, "It follows no links. To take other pages, add their addresses or their folder."),
    h(
      "div",
      { class: "row" },
      needsSaving && button("Save the wrapper first", saveFirst, { class: "primary" }),
      button("Copy the command", copy, { class: needsSaving ? null : "primary" }),
    ),
    detailCommands.length > 0 &&
      h(
        "details",
        null,
        h("summary", null, "Add values from each record's own page"),
        h("p", null, "Those pages need a wrapper of their own. Teach it, with field names that are not used here:"),
        h("pre", null, detailCommands[0]),
        h("p", null, "Then run both together:"),
        h("pre", null, detailCommands[1]),
      ),
  );
}
