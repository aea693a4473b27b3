// Run on the whole site: where it starts, how far it is, and its rows.

import { closeDialog, isShowing, problem, showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { copyable, download, fileName, fileNameInput, finishTyping } from "./saving.js";
import { call, complain, request, store } from "./store.js";
import { button, count, form, icon, labelled, statusIcon } from "./widgets.js";

const TITLE = "Run on the whole site";
const PAUSE = 250;
const FORMATS = { xlsx: "Excel", csv: "CSV", json: "JSON", jsonl: "JSON Lines", sqlite: "SQLite", parquet: "Parquet" };
let polling;

export async function showRun() {
  if (!(await finishTyping())) return;
  const progress = await request("progress", {}).catch(complain);
  if (progress && (progress.isRunning || !progress.isOutdated)) watch(progress, true);
  else prepare(progress);
}

async function prepare(earlier) {
  closeDialog();
  showDialog(TITLE, h("p", { class: "muted", "aria-busy": true }, "Looking for where the list starts…"));
  const plan = await request("plan", {}).catch((error) => isShowing(TITLE) && showDialog(TITLE, problem(error)));
  if (plan && isShowing(TITLE)) offer({ ...plan, earlier }, { path: fileName(), urls: plan.starts });
}

const cautions = (notes) =>
  h(
    "ul",
    { class: "stack" },
    notes.map((note) => h("li", { class: "caution" }, note)),
  );

function offer(plan, choice, error) {
  const start = (chosen) =>
    call("run", chosen, { isChecked: true }).then(
      async () => watch(await request("progress", {}), true),
      (failure) =>
        failure.kind === "StaleVersion" ? (closeDialog(), complain(failure)) : offer(plan, chosen, failure),
    );
  const rows = Math.min(choice.urls.length + 1, 6);
  showDialog(
    TITLE,
    form(
      ({ path, urls }) => start({ path, urls: urls.split("\n").filter((url) => url.trim()) }),
      { class: "stack" },
      labelled(
        plan.isLive ? "Start from these addresses, one to a line" : "Read these saved pages",
        h("textarea", { name: "urls", rows, value: choice.urls.join("\n"), readonly: plan.isLive ? null : true }),
      ),
      cautions(plan.notes),
      h("div", { class: "row" }, fileNameInput(choice.path), h("button", { class: "primary" }, "Save and start")),
    ),
    plan.earlier?.rows > 0 &&
      h(
        "div",
        { class: "row" },
        button(`Show the last run (${count(plan.earlier.rows, "row")})`, () => watch(plan.earlier, true)),
      ),
    problem(error),
    error?.kind === "WouldReplace" && button("Replace", () => start({ ...choice, replace: true }), { class: "danger" }),
  );
}

function watch(progress, isOpening = false) {
  clearTimeout(polling);
  if (!isOpening && !isShowing(TITLE)) return;
  if (isOpening) closeDialog();
  draw(progress);
  const failed = (error) => isShowing(TITLE) && showDialog(TITLE, problem(error));
  if (progress.isRunning) polling = setTimeout(() => request("progress", {}).then(watch, failed), PAUSE);
}

function draw(progress, error) {
  const { isRunning, isOutdated, pages, rows, command, notes } = progress;
  const warnings = [...(isOutdated ? ["These rows are from before your latest changes."] : []), ...progress.warnings];
  const [status, words] = warnings.length ? ["doubted", "Needs a look"] : ["ok", "Done"];
  const take = (format) =>
    download(`run.${format}`, `${fileName().replace(/^.*[\\/]|\.toml$/g, "")}.${format}`).then(
      (remark) => remark && draw(progress, { message: remark }),
      (failure) => draw(progress, failure),
    );
  showDialog(
    TITLE,
    h(
      "div",
      { class: "row", id: "progress" },
      isRunning ? h("progress") : h("span", { class: `pill ${status}` }, statusIcon(status), words),
      h("strong", { class: "gap", role: "status" }, `${count(rows, "row")} from ${count(pages, "page")}`),
      isRunning ? button("Stop", () => request("stop", {}).then(watch)) : button("Run again", () => prepare(progress)),
    ),
    cautions(warnings),
    !isRunning &&
      rows > 0 &&
      h(
        "div",
        { class: "row answers" },
        Object.entries(FORMATS).map(([format, name]) => button([icon("download"), name], () => take(format))),
      ),
    problem(error),
    h("p", { class: "muted" }, "To do it again later, run this in the folder where you started the studio. ", notes),
    copyable(command),
  );
}
