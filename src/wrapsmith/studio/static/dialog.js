import { $, h, render } from "./dom.js";
import { iconButton } from "./widgets.js";

export const closeDialog = () => $("dialog").close();

export const isShowing = (title) => $("dialog").open && $("dialog-title").textContent === title;

/** The event of an earlier dialog may still be on its way, and then this one is open. */
export function whenClosed(listener) {
  const dialog = $("dialog");
  dialog.onclose = () => {
    if (dialog.open) return;
    dialog.onclose = null;
    listener();
  };
}

/** Shows the dialog, or redraws it if it is open. */
export function showDialog(title, ...content) {
  const dialog = $("dialog");
  if (!dialog.open) render(dialog);
  render(dialog, h("h2", { id: "dialog-title" }, title), content, iconButton("close", "Close", closeDialog));
  if (!dialog.open) dialog.showModal();
}

export const problem = (error) => error && h("p", { class: "problem", role: "alert" }, error.message);
