import { drawCoach, drawNotice, showWaiting } from "./coach.js";
import { $ } from "./dom.js";
import { drawFields } from "./fields.js";
import { drawFrame } from "./frame.js";
import { drawHeader } from "./header.js";
import { drawWelcome, listenForDrops } from "./opening.js";
import { drawPrompts } from "./prompts.js";
import { drawSelection } from "./selection.js";
import { onShortcut } from "./shortcuts.js";
import { startSplitter } from "./splitter.js";
import { earlierDraft, nameOf, showSheet, store, subscribe, update } from "./store.js";
import { drawTable } from "./table.js";
import { preview } from "./xpath.js";

function draw(changes) {
  document.body.ariaBusy = String(store.pending > 0);
  if ("pending" in changes) showWaiting("request", store.pending > 0);
  if ("notice" in changes) drawNotice();
  if (!store.view || Object.keys(changes).every((key) => key === "pending" || key === "notice")) {
    if (store.view && store.notice?.isError && "notice" in changes) {
      // Takes back what was refused.
      if (store.view.sheet !== null) for (const panel of [drawFields, drawCoach]) panel();
    }
    return;
  }
  const hasPage = store.view.sheet !== null;
  $("welcome").hidden = hasPage;
  $("work").hidden = !hasPage;
  const panels = hasPage ? [drawCoach, drawPrompts, drawFields, drawSelection, drawTable, drawFrame] : [drawWelcome];
  const focused = document.activeElement;
  for (const panel of [drawHeader, ...panels]) panel(changes);
  // The control that had the focus may be gone, and the keyboard would start again from the top of the window.
  const isLost = focused !== document.body && !focused.isConnected && document.activeElement === document.body;
  const decision = store.view.proposal && "view" in changes && document.querySelector("#proposal button");
  if (decision) decision.focus();
  else if (isLost && focused.localName !== "iframe")
    (document.querySelector("[role=grid]") ?? $("viewport")).focus({ preventScroll: true });
  if ("view" in changes && store.draft) preview(store.draft);
}

subscribe(draw);
startSplitter();
listenForDrops();
addEventListener("keydown", onShortcut);
addEventListener("beforeunload", (event) => store.view?.isUnsaved && store.view.draftProblem && event.preventDefault());
const draft = earlierDraft();
await showSheet(parseInt(location.hash.slice(1)) || null);
if (draft && store.view?.fields.length) {
  update({ unfolded: nameOf(draft.field) });
  preview(draft);
}
