// Marks drawn over the page: a colour and a number for each field, and an outline for each record.
// They sit in a shadow tree inside the copy, where they scroll with it and its styles cannot reach them.

import { numberOf } from "./copy.js";
import { h, render } from "./dom.js";
import { columnOf, selectedCell, store } from "./store.js";
import { colour } from "./widgets.js";

const MOST_ROWS = 150; // drawn at once
const MOST_VALUES = 300; // of one cell
const MOST_LINES = 6; // of one value, drawn each by itself

export class Overlay {
  #extents = null; // each row's top and bottom on the page, so that only those near the screen are measured
  #rows = null;
  #isDue = false;

  constructor(copy, css) {
    this.copy = copy;
    this.host = copy.document.createElement("wrapsmith-marks");
    this.host.style.cssText = [
      "all: initial",
      "position: absolute",
      "top: 0",
      "left: 0",
      "z-index: 2147483647",
      "pointer-events: none",
      "contain: layout style size",
    ]
      .map((rule) => `${rule} !important`)
      .join(";");
    const root = this.host.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [copy.styleSheet(css)];
    [this.marks, this.pointer] = [0, 1].map(() => root.appendChild(document.createElement("div")));
    copy.document.documentElement.append(this.host);

    const remeasure = () => {
      this.#extents = null;
      this.#drawSoon();
    };
    copy.document.addEventListener(
      "scroll",
      (event) => (event.target === copy.document ? this.#drawSoon() : remeasure()),
      true,
    );
    copy.document.addEventListener("load", remeasure, true);
    copy.window.addEventListener("resize", remeasure);
    new ResizeObserver(remeasure).observe(copy.document.body ?? this.host);
    this.refresh();
  }

  refresh() {
    const rows = store.draft?.rows ?? store.view.rows;
    if (rows !== this.#rows) [this.#rows, this.#extents] = [rows, null];
    this.#draw();
  }

  /** Outline what a click would take. */
  point(element) {
    const style = element && this.#box(this.#hugged(element), 3, this.host.getBoundingClientRect());
    const aimed = store.aim ? `border-color: ${colour(columnOf(store.aim.field))}` : "";
    render(this.pointer, style && h("div", { class: "pointer", style: style + aimed }));
  }

  reveal(node) {
    const element = this.copy.elements[node];
    const { top, bottom } = element?.getBoundingClientRect() ?? {};
    const isSeen = top >= 0 && bottom <= this.copy.window.innerHeight;
    element?.scrollIntoView({ block: isSeen ? "nearest" : "center", inline: "nearest", behavior: "instant" });
  }

  #hugged(element) {
    const place = element.matches("img") ? element : this.copy.placeOf({ node: numberOf(element) });
    return place.getBoundingClientRect();
  }

  #drawSoon() {
    if (this.#isDue) return;
    this.#isDue = true;
    requestAnimationFrame(() => {
      this.#isDue = false;
      if (this.host.ownerDocument.defaultView) this.#draw();
    });
  }

  #draw() {
    const origin = this.host.getBoundingClientRect();
    const { innerHeight } = this.copy.window;
    this.#extents ??= this.#rows.map((row) => {
      const rect = this.#outline(row.nodes);
      return rect
        ? [rect.top - origin.top, rect.bottom - origin.top]
        : store.view.isList
          ? null
          : [-Infinity, Infinity];
    });
    const isNear = (extent) =>
      extent && extent[1] + origin.top > -innerHeight / 2 && extent[0] + origin.top < 1.5 * innerHeight;
    const near = [...this.#rows.keys()].filter((row) => isNear(this.#extents[row])).slice(0, MOST_ROWS);
    const selected = store.draft ? null : selectedCell();
    const asked = store.view.questions.slice(0, 1).filter((question) => question.sheet === store.view.sheet);
    render(
      this.marks,
      near.map((row) => this.#record(row, selected, origin)),
      near.map((row) => this.#values(row, selected, origin)),
      asked.map((question) => this.#frame([question.node], "record asked", "?", origin)),
    );
  }

  #record(row, selected, origin) {
    return this.#frame(this.#rows[row].nodes, selected?.row === row ? "record selected" : "record", null, origin);
  }

  #frame(nodes, name, label, origin) {
    const rect = this.#outline(nodes);
    return rect && h("div", { class: name, style: this.#box(rect, 0, origin) }, label && h("span", null, label));
  }

  #values(row, selected, origin) {
    const drafted = store.draft?.rows ? columnOf(store.draft.field) : -1;
    const taken = new Map(); // a text and its link share a place, so their numbers go side by side
    return this.#rows[row].cells.map((cell, column) =>
      (drafted >= 0 && drafted !== column ? [] : cell.picks.slice(0, MOST_VALUES)).map((pick) => {
        const [rect, ...lower] = lines(this.copy.placeOf(pick));
        if (!rect) return null;
        const corner = `${Math.round(rect.right / 4)} ${Math.round(rect.top / 8)}`;
        taken.set(corner, (taken.get(corner) ?? -1) + 1);
        const isSelected = selected?.pick === pick;
        const isSuspect = cell.status === "suspect";
        const names = ["value", isSelected && "selected", isSuspect && "suspect", taken.get(corner) && "shared"];
        return [rect, ...lower].map((line) =>
          h(
            "div",
            {
              class: names.filter(Boolean).join(" "),
              style: `${this.#box(line, 2, origin)}--colour: ${colour(column)}; --before: ${taken.get(corner)}`,
            },
            line === rect && h("span", null, column + 1, isSuspect && " !"),
          ),
        );
      }),
    );
  }

  #outline(nodes) {
    const rects = nodes.map((node) => this.copy.elements[node]?.getBoundingClientRect()).filter((rect) => rect?.width);
    if (!rects.length) return null;
    const edge = (side, most) => rects.reduce((edge, rect) => most(edge, rect[side]), rects[0][side]);
    const [left, top] = [edge("left", Math.min), edge("top", Math.min)];
    return new DOMRect(left, top, edge("right", Math.max) - left, edge("bottom", Math.max) - top);
  }

  #box({ left, top, width, height }, margin, origin) {
    const [x, y] = [left - origin.left - margin, top - origin.top - margin];
    return `left: ${x}px; top: ${y}px; width: ${width + 2 * margin}px; height: ${height + 2 * margin}px;`;
  }
}

/** One box, or one for each line of a text that starts mid-line and wraps, since one would cover its neighbours. */
function lines(place) {
  const whole = place?.getBoundingClientRect();
  if (!whole?.width || !whole.height) return [];
  const parts = [...place.getClientRects()].filter((rect) => rect.width > 1);
  const wraps = parts.length <= MOST_LINES && parts[0]?.left > whole.left + 20 && parts[0].bottom < whole.bottom - 5;
  return wraps ? parts : [whole];
}
