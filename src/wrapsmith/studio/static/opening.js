// Adding pages, and opening a wrapper: the first screen, the dialog and dropped files.

import { closeDialog, problem, showDialog } from "./dialog.js";
import { $, h, render } from "./dom.js";
import { attempt, complain, store, upload } from "./store.js";
import { button, count, form, labelled } from "./widgets.js";

const STEPS = [
  ["Add a page", "Any page of the site that shows the data you want."],
  ["Click the values", "Each becomes a field. Click a second like it, and you have the whole list."],
  ["Save the wrapper", "It pulls the same data out of every page of that site."],
];

export function drawWelcome({ error }) {
  const { fields } = store.view;
  render(
    $("welcome"),
    h(
      "div",
      { class: "sheet" },
      h("h2", null, "Turn a web page into a table"),
      h(
        "ol",
        null,
        STEPS.map(([step, detail]) => h("li", null, h("strong", null, step), detail)),
      ),
      fields.length > 0 &&
        h(
          "p",
          { class: "good" },
          `A wrapper with ${count(fields.length, "field")} is open. Add a page to check it on.`,
        ),
      chooser((failure) => drawWelcome({ error: failure })),
      problem(error),
    ),
  );
}

export function askForPage(error) {
  showDialog("Add a page", chooser(askForPage), error instanceof Error && problem(error));
}

function chooser(onerror) {
  const finish = (work) => work.then(closeDialog, onerror);
  const fetchPage = ({ url }) =>
    finish(attempt({ do: "fetch", url: /^\s*[\w.-]+\.\w+(:\d+)?(\/|$)/.test(url) ? `https://${url.trim()}` : url }));
  const choose = (accept, event) => {
    const url = event.target.closest(".chooser").querySelector("[name=origin]").value;
    const picker = Object.assign(document.createElement("input"), {
      type: "file",
      accept,
      multiple: accept !== ".toml",
    });
    picker.onchange = () => finish(uploadAll([...picker.files], url));
    picker.click();
  };
  return h(
    "div",
    { class: "chooser" },
    form(
      fetchPage,
      { class: "row" },
      labelled(
        "The page's address",
        h("input", { type: "text", name: "url", required: true, autofocus: true, placeholder: "https://…" }),
      ),
      h("button", { class: "primary" }, "Open"),
    ),
    h(
      "div",
      { class: "row" },
      button("Choose saved pages…", (event) => choose(".html,.htm,.xhtml,.shtml,.mhtml,.mht,.json,.xml,.rss,.atom,.gz", event)),
      button("Open a wrapper…", (event) => choose(".toml", event)),
      h("span", { class: "muted" }, "or drop files here"),
    ),
    h(
      "details",
      null,
      h("summary", null, "Say where saved pages came from"),
      labelled(
        "Their address, for their links, styles and images",
        h("input", { type: "text", name: "origin", placeholder: "https://…" }),
      ),
    ),
  );
}

async function uploadAll(files, url) {
  for (const file of files) await upload(file, url);
}

export function listenForDrops(target = window) {
  target.addEventListener("dragover", (event) => event.preventDefault());
  target.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    uploadAll([...event.dataTransfer.files]).then(closeDialog, complain);
  });
}
