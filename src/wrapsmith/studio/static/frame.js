// The copy of the page. No script runs in it: this window listens to it and draws on it from outside.

import { showWaiting } from "./coach.js";
import { Copy } from "./copy.js";
import { $ } from "./dom.js";
import { listenForDrops } from "./opening.js";
import { Overlay } from "./overlay.js";
import { listenForPicks } from "./picking.js";
import { onShortcut } from "./shortcuts.js";
import { selectedCell, store } from "./store.js";

const styles = Promise.all(["page.css", "plain.css", "overlay.css"].map(async (name) => (await fetch(name)).text()));
let address = null;
let overlay = null;
let wanted = null; // an element to show once the page is there

export function drawFrame(changes) {
  const { sheet, plain } = store.view;
  const next = `pages/${sheet}?${plain ? "plain" : "styled"}`;
  if (next !== address) return load(next);
  overlay?.refresh();
  const selected = "selected" in changes && !("view" in changes) && selectedCell();
  if (selected) reveal(selected.pick?.node ?? store.view.rows[selected.row].nodes[0]);
}

export function reveal(node) {
  wanted = overlay ? null : node;
  overlay?.reveal(node);
}

async function load(next) {
  [address, overlay] = [next, null];
  $("viewport").ariaBusy = "true";
  showWaiting("page", true);
  // A new frame, so that changing pages adds nothing to the browser's history.
  const frame = $("frame").cloneNode();
  frame.src = next;
  $("frame").replaceWith(frame);
  const [page, plain, marks] = await styles;
  // The `load` event would wait for every image, however slow its host.
  while (frame.isConnected && !isParsed(frame.contentDocument)) await new Promise((resume) => setTimeout(resume, 15));
  if (!frame.isConnected) return;
  const copy = new Copy(frame.contentDocument);
  copy.document.adoptedStyleSheets = (store.view.plain ? [page, plain] : [page]).map((css) => copy.styleSheet(css));
  overlay = new Overlay(copy, marks);
  listenForPicks(copy, overlay);
  listenForDrops(copy.document);
  copy.document.addEventListener("keydown", onShortcut);
  $("viewport").ariaBusy = "false";
  showWaiting("page", false);
  if (wanted !== null) reveal(wanted);
  else if (store.view.plain) skipMenus(copy);
}

/** Without its styles, a page starts with screens of menus. */
function skipMenus({ document, elements, window }) {
  const first = store.view.rows[0]?.cells.flatMap((cell) => cell.picks)[0];
  const start = elements[first?.node] ?? document.querySelector("main, [role=main]") ?? document.querySelector("h1");
  const top = start?.getBoundingClientRect().top;
  if (top > window.innerHeight * 0.8) window.scrollBy(0, top - 60);
}

const isParsed = (document) => document && document.URL !== "about:blank" && document.readyState !== "loading";
