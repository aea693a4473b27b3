// Adding pages, and opening a wrapper: the first screen, the dialog and dropped files.

import { closeDialog, isShowing, problem, showDialog, whenClosed } from "./dialog.js";
import { $, h, render } from "./dom.js";
import { signIn } from "./fetching.js";
import { attempt, call, complain, store, upload } from "./store.js";
import { button, count, form, labelled } from "./widgets.js";

const STEPS = [
  ["Add a page", "Any page of the site that shows the data you want."],
  ["Choose the values", "Keep the columns that it suggests, and click any others on the page."],
  ["Run on the whole site", "Download every record as a spreadsheet."],
];

export function drawWelcome({ error }) {
  const { fields, drafts } = store.view;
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
      chooser((failure) => drawWelcome({ error: failure }), error),
      drafts.length > 0 &&
        h("section", { class: "prompt", "aria-label": "Earlier work" }, h("h2", null, "Earlier work"), earlierWork()),
    ),
  );
}

export function earlierWork() {
  const send = (request, name) => () => call(request, { name }).catch(complain);
  return store.view.drafts
    .slice(0, store.view.sheet === null ? 10 : 1)
    .map(({ name, time, output, isUnsaved, pages, fields }) =>
      h(
        "div",
        { class: "row" },
        h(
          "span",
          { class: "gap clipped", title: [...pages, fields.join(", ")].join("\n") },
          h("strong", null, output ?? pages[0] ?? "No page"),
          h("br"),
          `${count(fields.length, "field")}${isUnsaved ? ", not saved" : ""}, `,
          new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" }),
        ),
        button("Go on", send("resume", name)),
        button(
          "Discard",
          () => (!isUnsaved || confirm("It was not saved. Discard it for good?")) && send("discard", name)(),
          { class: "quiet" },
        ),
      ),
    );
}

const TITLE = "Add a page";

export function askForPage(error) {
  showDialog(TITLE, chooser(askForPage, error instanceof Error ? error : null));
}

/** A computer on one's own network seldom speaks HTTPS. */
function withScheme(typed) {
  const [address, host] = [typed.trim(), typed.trim().match(/^([\w.-]+|\[[\da-f:]+\])(:\d+)?([/?#]|$)/i)];
  if (!host || !(host[1].includes(".") || host[1] === "localhost" || host[2])) return address;
  const isLocal = /^([\d.]+|\[.*|[^.]+|.*\.(local|localhost|test))$/.test(host[1]) && host[2] !== ":443";
  return `${isLocal ? "http" : "https"}://${address}`;
}

let fetching = null;

export const cancelFetching = () => fetching?.abort();

function chooser(onerror, error) {
  const finish = (work) =>
    work.then(
      () => isShowing(TITLE) && closeDialog(),
      (failure) => {
        if (failure.kind === "Dropped" || failure.kind === "Outdated") return;
        // Some of the files may have opened, and taken the first screen away.
        if (failure.kind === "StaleVersion" || (store.view.sheet !== null && !isShowing(TITLE))) complain(failure);
        else onerror(failure);
      },
    );
  const fetchPage = ({ url }) => {
    cancelFetching();
    fetching = new AbortController();
    const own = fetching;
    if (isShowing(TITLE)) whenClosed(() => own.abort());
    const work = attempt({ do: "fetch", url: withScheme(url) }, fetching.signal);
    return finish(work.catch((failure) => Promise.reject(Object.assign(failure, { url: withScheme(url) }))));
  };
  const signInFirst = async () => (await signIn(error.url)) && fetchPage(error);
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
      button("Choose saved pages…", (event) =>
        choose(".html,.htm,.xhtml,.shtml,.mhtml,.mht,.json,.xml,.rss,.atom,.gz", event),
      ),
      button("Open a wrapper…", (event) => choose(".toml", event)),
      h("span", { class: "muted" }, "or drop files here"),
    ),
    problem(error),
    /\b40[13]\b/.test(error?.url && error.message) &&
      h("div", { class: "row" }, button("Sign in to the site", signInFirst)),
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
  const failures = [];
  for (const file of files) await upload(file, url).catch((error) => failures.push(error.message));
  if (failures.length) throw new Error(failures.join(" "));
}

export function listenForDrops(target = window) {
  target.addEventListener("dragover", (event) => event.preventDefault());
  target.addEventListener("drop", (event) => {
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    uploadAll([...event.dataTransfer.files]).then(closeDialog, complain);
  });
}
