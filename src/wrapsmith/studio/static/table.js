// The live table. Only the rows in sight are in the document, so a long list costs no more than a short one.

import { $, h, render } from "./dom.js";
import { download } from "./saving.js";
import { act, columns, complain, currentSheet, nameOf, selectedCell, store, update } from "./store.js";
import { badge, button, count, icon, statusIcon } from "./widgets.js";

const ROW_HEIGHT = 30; // as in table.css
const SPARE_ROWS = 8;
const MOVES = {
  ArrowDown: [1, 0],
  ArrowUp: [-1, 0],
  ArrowRight: [0, 1],
  ArrowLeft: [0, -1],
  PageDown: [10, 0],
  PageUp: [-10, 0],
  End: [Infinity, 0],
  Home: [-Infinity, 0],
};
const STATUS_NAMES = {
  ok: "OK",
  doubted: "In doubt",
  recovered: "Recovered",
  suspect: "Suspect",
  missing: "No values",
};

const scroller = $("scroller");
// Kept here, since asking the browser while drawing would make it lay out the window each time.
const sight = { top: 0, height: 0 };
const look = () => {
  Object.assign(sight, { top: scroller.scrollTop, height: scroller.clientHeight });
  if (store.view) drawRows();
};
scroller.onscroll = look;
new ResizeObserver(look).observe(scroller);

export function drawTable(changes) {
  if (!sight.height) sight.height = scroller.clientHeight;
  drawSummary();
  drawRows();
  const selected = "selected" in changes && selectedCell();
  if (!selected) return;
  const top = selected.row * ROW_HEIGHT;
  const wanted = Math.min(top, Math.max(sight.top, top + 2 * ROW_HEIGHT + 2 - sight.height));
  if (wanted !== sight.top) {
    scroller.scrollTop = wanted;
    look();
  }
  requestAnimationFrame(() => $("selected-cell")?.scrollIntoView({ block: "nearest", inline: "nearest" }));
}

function drawSummary() {
  const { rows, fields } = store.view;
  const { status, reason } = currentSheet();
  const take = (format) =>
    download(`rows.${format}?sheet=${store.view.sheet}`, `rows.${format}`).then(
      (message) => message && complain({ message }),
      complain,
    );
  const link = (format) =>
    button([icon("download"), format.toUpperCase()], () => take(format), {
      class: "quiet",
      "aria-label": `Download the rows of the open pages as ${format.toUpperCase()}`,
    });
  render(
    $("summary"),
    h("h2", null, fields.length ? count(rows.length, "record") : "Records"),
    status && h("span", { class: `pill ${status}` }, statusIcon(status), STATUS_NAMES[status]),
    h("span", { class: "muted clipped", title: reason }, status !== "ok" && reason),
    fields.length > 0 && ["csv", "json"].map(link),
  );
}

function drawRows() {
  const fields = columns();
  const rows = store.draft?.rows ?? store.view.rows;
  if (!fields.length)
    return render(
      scroller,
      h("p", { class: "placeholder" }, "The values that you click appear here, a row for each record."),
    );
  const first = Math.max(Math.min(Math.floor(sight.top / ROW_HEIGHT), rows.length) - SPARE_ROWS, 0);
  const shown = rows.slice(first, first + Math.ceil(sight.height / ROW_HEIGHT) + 2 * SPARE_ROWS);
  const selected = selectedCell();
  const widths = fields.map((field, column) =>
    width(
      field,
      rows.slice(0, 40).map((row) => row.cells[column]),
    ),
  );
  const { joined, proposal, sheet } = store.view;
  widths.push(...joined.flatMap(({ names }) => names.map(() => "minmax(140px, 16fr)")));
  const grid = {
    role: "grid",
    tabindex: 0,
    "aria-label": "Records on this page",
    "aria-rowcount": rows.length + 1,
    "aria-activedescendant": selected && "selected-cell",
    style: `--columns: 48px ${widths.join(" ")}; height: ${(rows.length + 1) * ROW_HEIGHT}px`,
    onkeydown: onKey,
  };
  const heads = [
    fields.map(({ path, doubt }, column) =>
      h(
        "div",
        { role: "columnheader", title: doubt },
        badge(column),
        h("span", { class: "clipped" }, nameOf(path)),
        doubt && statusIcon("doubted"),
      ),
    ),
    joined.map(({ origin, names }) =>
      names.map((name) =>
        h(
          "div",
          { role: "columnheader", class: "joined", title: `From ${origin}` },
          h("span", { class: "clipped" }, name),
        ),
      ),
    ),
  ];
  const threatened = new Set(proposal?.rows.filter(([id]) => id === sheet).map(([, row]) => row));
  const line = (row, number) =>
    h(
      "div",
      {
        role: "row",
        class: threatened.has(number) ? "threatened" : null,
        "aria-rowindex": number + 2,
        style: `top: ${(number + 1) * ROW_HEIGHT}px`,
      },
      h("div", { role: "rowheader" }, number + 1),
      row.cells.map((each, column) =>
        cell(each, fields[column], number, selected?.row === number && selected.column === column),
      ),
      joined.map((part) => joinedCells(part, number)),
    );
  render(
    scroller,
    h(
      "div",
      grid,
      h(
        "div",
        { role: "row", class: "head", "aria-rowindex": 1 },
        h("div", { role: "columnheader", "aria-label": "Row" }),
        heads,
      ),
      shown.map((row, place) => line(row, first + place)),
    ),
  );
}

function width(field, cells) {
  const longest = Math.max(nameOf(field.path).length + 4, ...cells.map((each) => each.values.join("    ").length));
  const letters = Math.min(Math.max(longest, 8), 50);
  return `minmax(${Math.min(letters, 18) * 7 + 30}px, ${letters}fr)`;
}

function cell({ values, items, status = "ok", reason }, field, row, isSelected) {
  const isDoubted = status === "suspect" || status === "recovered";
  const isSeveral = field.many || field.path.length > 1;
  const texts = (items?.map((each) => each.join(", ") || "–") ?? values)
    .slice(0, 12)
    .map((value) => h("span", { class: isSeveral ? "chip" : null, dir: "auto" }, value ?? "unreadable"));
  return h(
    "div",
    {
      role: "gridcell",
      id: isSelected ? "selected-cell" : null,
      class: values.length ? status : `${status} empty`,
      title: reason || values.join("\n"),
      "aria-selected": isSelected,
      "aria-description": isDoubted ? `${status}: ${reason}` : null,
      onclick: () => choose(field, row),
    },
    isDoubted && statusIcon(status),
    isSeveral && values.length > 0 && h("span", { class: "tally" }, `${(items ?? values).length}×`),
    h("span", { class: "clipped" }, values.length ? texts : "no value"),
  );
}

/** What a run would add to the row from another page. A click opens that page. */
function joinedCells({ names, rows, link }, row) {
  const onclick = (event) => link && event.detail < 2 && act({ do: "follow", field: [link], row });
  return names.map((_, place) => {
    const { values, status = "ok", reason } = rows[row]?.[place] ?? {};
    const text = values ? values.join(", ") || "no value" : place ? "" : "Open its page";
    const props = {
      role: "gridcell",
      class: `joined ${status} ${values?.length ? "" : "empty"}`,
      title: reason,
      onclick,
    };
    return h("div", props, h("span", { class: "clipped" }, text));
  });
}

const choose = (field, row) => update({ selected: { field: field.path, row }, aim: null });

function onKey(event) {
  const selected = selectedCell();
  const fields = columns();
  const within = (place, length) => Math.min(Math.max(place, 0), length - 1);
  if (event.key in MOVES && store.view.rows.length) {
    const [down, right] = selected ? MOVES[event.key] : [0, 0];
    choose(
      fields[within((selected?.column ?? 0) + right, fields.length)],
      within((selected?.row ?? 0) + down, store.view.rows.length),
    );
  } else if (event.key === "Enter" && selected) {
    update({ aim: { field: selected.field, row: selected.row } });
  } else if (event.key === "Delete" && selected?.cell.values.length) {
    act({ do: "refuse", field: selected.field, row: selected.row, node: selected.pick?.node });
  } else return;
  event.preventDefault();
}
