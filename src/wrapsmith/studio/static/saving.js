// Saving the wrapper and its examples, and downloading rows.

import { closeDialog, problem, showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { call, complain, settled, store } from "./store.js";
import { button, form, labelled } from "./widgets.js";
import { applyDraft } from "./xpath.js";

/** Resolves to whether all that is being typed is now part of the work. */
export async function finishTyping() {
  const typing = document.activeElement;
  const wasFailing = store.notice;
  if (typing?.matches("#fields input")) {
    typing.blur(); // which renames its field
    typing.focus();
  }
  await settled();
  return (!store.notice?.isError || store.notice === wasFailing) && applyDraft();
}

export const fileName = () => store.view.output || store.view.opened || "wrapper.toml";

export async function save() {
  if (!store.view.fields.length || !(await finishTyping())) return;
  if (store.view.output) write({ path: store.view.output });
  else askForName({ path: fileName() });
}

export const saveAs = async () => (await finishTyping()) && askForName({ path: fileName() });

const write = (choice) =>
  call("save", choice, { isChecked: true }).then(
    () => (store.view.learnCommand ? showLearnCommand(store.view.learnCommand) : closeDialog()),
    (error) => (error.kind === "StaleVersion" ? (closeDialog(), complain(error)) : askForName(choice, error)),
  );

export const fileNameInput = (path) =>
  labelled("File name", h("input", { type: "text", name: "path", value: path, required: true }));

function askForName(choice, error) {
  showDialog(
    "Save the wrapper",
    form(
      ({ path, examples }) => write({ path, examples: Boolean(examples) }),
      { class: "stack" },
      h("div", { class: "row" }, fileNameInput(choice.path), h("button", { class: "primary" }, "Save")),
      h(
        "label",
        { class: "check" },
        h("input", { type: "checkbox", name: "examples", checked: choice.examples }),
        "Also save the examples, for wrapsmith learn",
      ),
    ),
    h("p", { class: "muted" }, "A name alone is saved in the folder where you started the studio."),
    problem(error),
    error?.kind === "WouldReplace" && button("Replace", () => write({ ...choice, replace: true }), { class: "danger" }),
  );
}

function showLearnCommand(command) {
  closeDialog();
  showDialog("Saved", h("p", null, "This learns a wrapper from the saved examples:"), copyable(command));
}

export function copyable(command) {
  const copy = async ({ target }) => {
    await navigator.clipboard.writeText(command);
    target.textContent = "Copied";
  };
  return [h("pre", null, command), h("div", { class: "row" }, button("Copy the command", copy))];
}

/** Resolves to what the format's limits changed, if anything. */
export async function download(address, name) {
  const response = await fetch(address);
  if (!response.ok) throw new Error((await response.json()).error);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return decodeURIComponent(response.headers.get("x-remarks"));
}
