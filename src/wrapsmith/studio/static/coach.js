// The line above the page that says what to do next, and the notice that says what just happened.

import { $, h, render } from "./dom.js";
import { fetchingControls } from "./fetching.js";
import { act, call, complain, currentSheet, nameOf, store, update } from "./store.js";
import { button, checkbox, icon, iconButton } from "./widgets.js";

const NOTICE_TIME = 4000;
let fading;

export const speak = (text) => ($("spoken").textContent = text);

const SLOW = 400;
const waits = new Map();

/** An animation takes time from the answer that it waits for, so only a slow one gets it. */
export function showWaiting(reason, isWaiting) {
  if (isWaiting === waits.has(reason)) return;
  clearTimeout(waits.get(reason));
  if (isWaiting)
    waits.set(
      reason,
      setTimeout(() => document.body.classList.add("slow"), SLOW),
    );
  else waits.delete(reason);
  if (!waits.size) document.body.classList.remove("slow");
}

export function drawCoach() {
  const { aim, view } = store;
  const [lead, rest] = advice();
  const isBroken = ["suspect", "recovered"].includes(currentSheet().status) || view.unrecovered.length > 0;
  $("coach").className = aim ? "aiming" : "";
  render(
    $("coach"),
    icon("pointer"),
    h("p", { title: `${lead} ${rest}` }, h("strong", null, lead), " ", rest),
    aim && button("Cancel", () => update({ aim: null })),
    !aim && isBroken && !view.repairs.length && button("Look for repairs", () => act({ do: "examine" })),
    !aim &&
      !isBroken &&
      view.nextPage &&
      button(view.link ? "Add another record's page" : "Add the next page", () =>
        act({ do: "fetch", url: view.nextPage }),
      ),
    fetchingControls(),
    checkbox("Styles and images", !view.plain, (on) => call("display", { plain: !on }).catch(complain), {
      title: "They are loaded from the site. Turn them off to load nothing, or to see what the page hides.",
    }),
  );
}

function advice() {
  const { aim, view } = store;
  if (aim) {
    const where = view.isList && aim.row !== null ? ` in row ${aim.row + 1}` : "";
    return [`Click the right value for “${nameOf(aim.field)}”${where}.`, "It becomes an example."];
  }
  if (view.proposal) return ["That would change other rows too.", "Choose what to do, above the fields."];
  if (!view.fields.length)
    return ["Click a value that you want,", "such as a title or a price. Drag to take part of a text."];
  if (view.repairs.length)
    return ["The site has changed.", "Accept or refuse each repair, or correct a cell yourself."];
  if (view.isList && !view.rows.length) return ["No record was found here.", "Is this page a list like the others?"];
  if (currentSheet().status === "suspect")
    return ["This page needs a look.", "Select a marked cell to see why, and correct it."];
  if (currentSheet().status === "doubted")
    return ["Some values are in doubt.", "Look over the fields that are marked ?."];
  if (view.suggestion !== null) return ["These fields are suggested.", "Drop or rename them, or click more values."];
  if (!view.isList && !view.isKept && view.fields.length < 3) {
    return ["Is this a list? Click the same value in a second item.", "If not, click the other values that you want."];
  }
  if (view.sheets.length > 1) return ["Click more values to add fields.", "Then look over the other pages, and save."];
  return ["Click more values to add fields.", "Then check them on another page."];
}

export function drawNotice() {
  const { notice } = store;
  const dismiss = () => update({ notice: null });
  clearTimeout(fading);
  if (notice && !notice.isError) {
    speak(notice.text);
    fading = setTimeout(dismiss, NOTICE_TIME);
  }
  const error = () =>
    h(
      "div",
      { id: "error", role: "alert" },
      icon("warn"),
      h("span", null, notice.text),
      iconButton("close", "Dismiss", dismiss),
    );
  render($("notice"), notice && (notice.isError ? error() : h("div", null, notice.text)));
}
