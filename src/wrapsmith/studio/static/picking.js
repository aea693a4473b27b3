// Clicks, selections and keys on the page, which become picks.

import { speak } from "./coach.js";
import { numberOf } from "./copy.js";
import { $ } from "./dom.js";
import { act, store } from "./store.js";

const STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1, PageDown: 10, PageUp: -10 };

export function listenForPicks(copy, overlay) {
  const listen = (type, listener) => copy.document.addEventListener(type, listener, true);
  for (const type of ["click", "auxclick", "submit", "dragstart"]) listen(type, (event) => event.preventDefault());
  listen("mousemove", (event) => overlay.point(event.buttons ? null : copy.elementAt(event.clientX, event.clientY)));
  copy.document.documentElement.addEventListener("mouseleave", () => overlay.point(null));
  listen("mousedown", (event) => {
    copy.window.getSelection().removeAllRanges();
    if (event.target.closest("input, select, textarea")) event.preventDefault();
  });
  listen("click", (event) => {
    if (event.detail > 1) return copy.window.getSelection().removeAllRanges(); // it selects a word, but means a click
    const pick = selectedPart(copy) ?? whole(copy.elementAt(event.clientX, event.clientY));
    overlay.point(null);
    if (pick) take(pick);
  });

  listen("keydown", (event) => event.key === "Enter" && event.preventDefault());
  $("viewport").onkeydown = keyboard(copy, overlay);
  $("viewport").onblur = () => overlay.point(null);
}

const take = (value) => act({ do: "show", value, ...store.aim });

// It is no element of the page, so its text counts as typed.
const isInShadow = (element) => element.hasAttribute("data-ws-shadow");

function whole(element) {
  if (!element) return null;
  if (isInShadow(element)) return element.textContent.trim() || element.getAttribute("src");
  return { node: numberOf(element), attribute: element.getAttribute("data-ws-source") };
}

function selectedPart(copy) {
  const selection = copy.window.getSelection();
  if (!selection.rangeCount || !String(selection).trim()) return null;
  const range = selection.getRangeAt(0);
  const text = String(range).trim(); // the selection's own text is as the styles show it, capitals included
  const holder = range.commonAncestorContainer;
  let element = (holder.nodeType === Node.TEXT_NODE ? holder.parentElement : holder).closest("[data-ws]");
  const holds = (child) => range.intersectsNode(child) && child.textContent.includes(text);
  for (let inner = element; inner; inner = [...inner.children].find(holds)) element = inner;
  selection.removeAllRanges();
  if (isInShadow(element)) return text;
  return { ...whole(element), text: text === element.textContent.trim() ? null : text };
}

function keyboard(copy, overlay) {
  let values = null;
  let place = -1;
  return (event) => {
    if (event.key === "Enter" && place >= 0) return take(whole(values[place]));
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    values ??= copy.values().filter((element) => element.checkVisibility());
    if (!values.length) return;
    const isOnScreen = (element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom > 0 && top < copy.window.innerHeight;
    };
    const next = place >= 0 && isOnScreen(values[place]) ? place + STEPS[event.key] : values.findIndex(isOnScreen);
    place = Math.min(Math.max(next, 0), values.length - 1);
    values[place].scrollIntoView({ block: "nearest", behavior: "instant" });
    overlay.point(values[place]);
    speak(values[place].textContent.trim().slice(0, 200) || `Image ${values[place].alt ?? ""}`);
  };
}
