// One field's settings.

import { closeDialog, problem, showDialog } from "./dialog.js";
import { h } from "./dom.js";
import { act, attempt, complain, nameOf, store, update } from "./store.js";
import { button, checkbox, form, icon, iconButton, labelled, select } from "./widgets.js";
import { ruleEditor } from "./xpath.js";

const TYPES = ["text", "integer", "number", "price", "currency", "date", "datetime", "url", "html", "lines", "pairs"];
const NEW_GROUP = "_new"; // no field's name starts with an underscore

export function settings(field) {
  const { path, isGroup, type, many } = field;
  const move = async (by, label) => {
    await act({ do: "move", field: path, by });
    document.querySelector(`.unfolded [aria-label="${label}"]`)?.focus();
  };
  const mover = (name, label, by) => iconButton(name, label, () => move(by, label), { repeats: true });
  return [
    !isGroup &&
      h(
        "div",
        { class: "row halves" },
        labelled(
          "Type",
          select(
            TYPES.map((each) => [each, each]),
            type,
            (each) => convert(path, each),
            { "aria-label": "Type" },
          ),
        ),
        labelled("Part of", parents(path)),
      ),
    !isGroup && checkbox("Several values in a record", many, (on) => act({ do: "several", field: path, many: on })),
    ruleEditor(field),
    h(
      "div",
      { class: "row" },
      !isGroup && button([icon("pointer"), "Add an example"], () => update({ aim: { field: path, row: null } })),
      h("span", { class: "gap" }),
      mover("raise", "Move up", -1),
      mover("lower", "Move down", 1),
      iconButton("trash", "Delete", () => act({ do: "delete", field: path }), { class: "quiet square danger" }),
    ),
  ];
}

export function convert(field, type) {
  attempt({ do: "convert", field, type }).catch((error) => {
    if (error.kind !== "UnsettledFormat") return complain(error);
    const choose = (format) => act({ do: "convert", field, type: format }).then(closeDialog);
    update({ aim: null }); // draws the type as it still is
    showDialog(
      "Which format is it?",
      h("p", null, error.message),
      h(
        "div",
        { class: "row" },
        Object.entries(error.choices).map(([format, value]) => button(value, () => choose(format), { title: format })),
      ),
    );
  });
}

function parents(path) {
  const groups = store.view.fields.filter((field) => field.isGroup).map((field) => field.path);
  const options = [
    ["", "the record"],
    ...groups.map((group) => [nameOf(group), nameOf(group)]),
    [NEW_GROUP, "new sub-records…"],
  ];
  const choose = (name) => {
    if (name === NEW_GROUP) askForGroup(path);
    else group(path, groups.find((each) => nameOf(each) === name) ?? []).catch(complain);
  };
  return select(options, nameOf(path.slice(0, -1)), choose, { "aria-label": "Part of" });
}

async function group(field, parent) {
  await attempt({ do: "group", field, parent });
  if (store.view.proposal) return;
  update({ unfolded: nameOf([...parent, field.at(-1)]) });
}

function askForGroup(path, error) {
  update({ aim: null }); // draws the choice as it still is
  showDialog(
    "New sub-records",
    h(
      "p",
      null,
      "Sub-records repeat inside a record, as a recipe's ingredients do, each with its own amount and name.",
    ),
    form(
      ({ name }) => group(path, [name.trim()]).then(closeDialog, (failure) => askForGroup(path, failure)),
      { class: "row" },
      labelled("Their name", h("input", { type: "text", name: "name", required: true, placeholder: "ingredients" })),
      h("button", { class: "primary" }, "Create"),
    ),
    problem(error),
  );
}
