import { drawCoach, drawNotice } from "./coach.js";
import { $ } from "./dom.js";
import { drawFields } from "./fields.js";
import { drawFrame } from "./frame.js";
import { drawHeader } from "./header.js";
import { drawWelcome, listenForDrops } from "./opening.js";
import { drawPrompts } from "./prompts.js";
import { drawSelection } from "./selection.js";
import { onShortcut } from "./shortcuts.js";
import { startSplitter } from "./splitter.js";
import { showSheet, store, subscribe } from "./store.js";
import { drawTable } from "./table.js";

function draw(changes) {
  document.body.ariaBusy = String(store.pending > 0);
  if ("notice" in changes) drawNotice();
  if (!store.view || Object.keys(changes).every((key) => key === "pending" || key === "notice")) {
    if (store.view && store.notice?.isError && "notice" in changes) drawFields(); // takes back what was refused
    return;
  }
  const hasPage = store.view.sheet !== null;
  $("welcome").hidden = hasPage;
  $("work").hidden = !hasPage;
  const panels = hasPage ? [drawCoach, drawPrompts, drawFields, drawTable, drawSelection, drawFrame] : [drawWelcome];
  for (const panel of [drawHeader, ...panels]) panel(changes);
}

subscribe(draw);
startSplitter();
listenForDrops();
addEventListener("keydown", onShortcut);
addEventListener("beforeunload", (event) => store.view?.isUnsaved && event.preventDefault());
showSheet(parseInt(location.hash.slice(1)) || null);
