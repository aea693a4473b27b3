// The bar that shares the height between the page and the table.

import { $ } from "./dom.js";

export function startSplitter() {
  const splitter = $("splitter");
  const resize = (percent) => {
    splitter.ariaValueNow = Math.round(Math.min(Math.max(percent, splitter.ariaValueMin), splitter.ariaValueMax));
    document.body.style.setProperty("--lower", `${splitter.ariaValueNow}vh`);
  };
  splitter.onpointerdown = (event) => splitter.setPointerCapture(event.pointerId);
  splitter.onpointermove = (event) => {
    if (splitter.hasPointerCapture(event.pointerId)) resize(100 - (100 * event.clientY) / innerHeight);
  };
  splitter.onkeydown = (event) =>
    resize(Number(splitter.ariaValueNow) + ({ ArrowUp: 5, ArrowDown: -5 }[event.key] ?? 0));
  resize(31);
}
