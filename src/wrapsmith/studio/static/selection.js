// What can be done with the selected value: correct it, refuse it, or take something else from its place.

import { $, h, render } from "./dom.js";
import { act, columns, nameOf, request, selectedCell, store, update } from "./store.js";
import { badge, button, form, icon, select, statusIcon } from "./widgets.js";

const MOST_ITEMS = 300;
let readings = { place: null, list: [] }; // what the server says can be taken from the selected place

export function drawSelection(changes = {}) {
  const selected = selectedCell();
  if (!selected)
    return render(
      $("selection"),
      h(
        "p",
        { class: "placeholder" },
        "Select a value, on the page or in the table, to correct it or to take its link.",
      ),
    );
  const { cell, column, field, row, pick, place } = selected;
  const isAiming = store.aim?.row === row;
  const value = cell.picks.length === cell.values.length ? cell.values[place] : cell.values.join(", ");
  render(
    $("selection"),
    h(
      "div",
      { class: "title" },
      badge(column),
      pick ? owner(selected) : h("strong", null, nameOf(field)),
      store.view.isList && h("span", { class: "muted" }, `row ${row + 1}`),
    ),
    h("p", { class: value ? "quote" : "quote muted", dir: "auto" }, value || "No value"),
    cell.reason && h("p", { class: `reason ${cell.status}` }, statusIcon(cell.status), h("span", null, cell.reason)),
    isAiming ? typing(selected) : verdicts(selected),
    pick && !isAiming && takings(selected),
    !isAiming && subRecords(selected),
  );
  if (isAiming && changes.aim) $("correction").focus({ preventScroll: true });
}

function owner({ field, pick }) {
  const fields = columns();
  const options = [...fields.map(({ path }) => [nameOf(path), nameOf(path)]), ["", "a new field"]];
  const to = (name) => fields.find(({ path }) => nameOf(path) === name)?.path ?? null;
  return select(
    options,
    nameOf(field),
    (name) => act({ do: "reassign", field, pick, to: to(name) }).then(() => drawSelection()),
    {
      class: "bare",
      "aria-label": "The field of this value",
    },
  );
}

/** The sub-records that the selected cell is part of, a row for each. */
function subRecords({ field, row }) {
  const parent = nameOf(field.slice(0, -1));
  const own = [...columns().entries()].filter(
    ([, { path }]) => path.length > 1 && nameOf(path.slice(0, -1)) === parent,
  );
  const items = own.map(([column]) => store.view.rows[row].cells[column].items ?? []);
  const line = (tag, texts) =>
    h(
      "tr",
      null,
      texts.map((text) => h(tag, { dir: "auto" }, text)),
    );
  return (
    own.length > 0 &&
    h(
      "table",
      { class: "items" },
      h("caption", null, `${parent}: ${items[0].length}`),
      line(
        "th",
        own.map(([, { path }]) => path.at(-1)),
      ),
      items[0].slice(0, MOST_ITEMS).map((_, place) =>
        line(
          "td",
          items.map((each) => each[place].join(", ")),
        ),
      ),
    )
  );
}

function verdicts({ cell, column, field, row, pick }) {
  return h(
    "div",
    { class: "row" },
    button([icon("pointer"), "Correct"], () => update({ aim: { field, row } }), {
      class: cell.values.length && cell.status !== "suspect" ? null : "primary",
    }),
    cell.values.length > 0 && button("Not this", () => act({ do: "refuse", field, row, node: pick?.node })),
    store.view.isList && button("Not a record", () => act({ do: "refuse", field: [], row })),
    cell.values.length > 0 &&
      columns()[column].isLink &&
      button("Open its page", () => act({ do: "follow", field, row })),
  );
}

function typing({ field, row }) {
  return form(
    ({ value }) => act({ do: "show", value, field, row }),
    { class: "row" },
    h("input", {
      id: "correction",
      type: "text",
      name: "value",
      required: true,
      "aria-label": "The right value",
      placeholder: "Or type it here",
    }),
    h("button", null, "Teach"),
  );
}

function takings({ field, pick }) {
  const all = readingsAt(pick.node);
  const reread = (reading, as_new) =>
    act({ do: "reread", field, node: pick.node, reading, as_new }).then(() => drawSelection());
  const options = all.filter(({ name }) => name !== "wider");
  const isCurrent = (other) => other.attribute === pick.attribute && !pick.text;
  const current = options.find((reading) => isCurrent(reading.pick))?.name ?? "";
  const label = ({ name, sample }) => (name === current ? name : `${name}: ${sample.slice(0, 40)}`);
  const choices = [
    ...(current ? [] : [["", "part of it"]]),
    ...options.map((reading) => [reading.name, label(reading)]),
  ];
  const wider = all.find(({ name }) => name === "wider");
  const isTaken = (other) =>
    store.view.rows[store.selected.row].cells.some((cell) =>
      cell.picks.some((each) => each.node === other.node && each.attribute === other.attribute),
    );
  const extras = options.filter(
    (reading) =>
      !reading.name.startsWith("@") && !(reading.name === "text" && !pick.attribute) && !isTaken(reading.pick),
  );
  return h(
    "div",
    { class: "row takings" },
    h(
      "label",
      null,
      "Take",
      select(choices, current, (name) => reread(name, false)),
    ),
    wider && button("Widen", () => reread("wider", false), { title: `Take the whole block: ${wider.sample}` }),
    extras.map(({ name, sample }) =>
      button([icon("plus"), name[0].toUpperCase() + name.slice(1)], () => reread(name, true), {
        "aria-label": `Add its ${name} as a field`,
        title: `Add a field: ${sample}`,
      }),
    ),
  );
}

function readingsAt(node) {
  const place = `${store.view.sheet} ${node}`;
  const { selected } = store.view;
  if (selected?.node === node && selected.readings) return selected.readings;
  if (readings.place !== place) {
    const asked = (readings = { place, list: [] });
    request("readings", { sheet: store.view.sheet, node }).then(
      (list) => {
        asked.list = list;
        drawSelection();
      },
      () => {},
    );
  }
  return readings.list;
}
