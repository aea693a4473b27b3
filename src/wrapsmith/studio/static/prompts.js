// What waits for a decision: repairs, and the learner's questions.

import { $, h, render } from "./dom.js";
import { reveal } from "./frame.js";
import { act, columns, nameOf, showSheet, store, update } from "./store.js";
import { button } from "./widgets.js";

export function drawPrompts() {
  const { repairs, unrecovered, questions } = store.view;
  const acceptAll = () => act({ do: "decide", repairs: repairs.map(({ field }) => field), accept: true });
  render(
    $("prompts"),
    repairs.length > 1 &&
      h("div", { class: "title offers" }, h("h2", null, `${repairs.length} repairs`), button("Accept all", acceptAll)),
    repairs.map(repair),
    unrecovered.length > 0 && lost(unrecovered),
    questions.slice(0, 1).map(question),
  );
}

const prompt = (title, ...content) =>
  h("section", { class: "prompt", "aria-label": title }, h("h2", null, title), content);

const short = (value) => {
  const text = [value]
    .flat()
    .flatMap((each) => (each instanceof Object ? Object.values(each) : each))
    .join(", ")
    .replace(/^“(.*)”$/s, "$1");
  return `“${text.length > 90 ? `${text.slice(0, 90)}…` : text}”`;
};

function repair({ field, called, old, new: mended, evidence, sample, guess }) {
  const decide = (accept) => () => act({ do: "decide", repairs: [field], accept });
  const shown = field === "_records" ? sample : short(sample);
  return prompt(
    `Repair ${called}`,
    h("p", null, guess && h("strong", null, "This is a guess. "), `It would give ${shown}.`),
    h(
      "details",
      null,
      h("summary", null, "What changes"),
      h("p", null, evidence),
      h("code", null, h("del", null, old)),
      h("code", null, h("ins", null, mended)),
    ),
    h("div", { class: "row" }, button("Accept", decide(true), { class: "primary" }), button("Refuse", decide(false))),
  );
}

function lost(names) {
  const fields = columns().filter(({ path }) => names.includes(path[0]));
  const aim = ({ path }) => button(`Show ${nameOf(path)}`, () => update({ aim: { field: path, row: null } }));
  return prompt(
    "Needs an example",
    h("p", null, "No repair was found for these. Choose one, then click its value on the page."),
    h("div", { class: "row answers" }, fields.map(aim)),
  );
}

function question({ sheet, node, field, about, chosen, rival }) {
  const { sheets, questions, isList } = store.view;
  const page = sheets.find(({ id }) => id === sheet).label;
  const record = about && isList ? `${short(about)} on ${page}` : page;
  const answer = (label, isRival) => button(label, () => act({ do: "answer", question: 0, rival: isRival }));
  const show = async () => {
    if (sheet !== store.view.sheet) await showSheet(sheet);
    reveal(node);
  };
  const [text, answers] = field.length
    ? [
        `Which is the ${nameOf(field)} of ${record}?`,
        [...new Set([chosen, rival])].map((value, n) => answer(value === null ? "It has none" : short(value), n === 1)),
      ]
    : [
        `Is ${about ? record : `the marked block on ${page}`} one of the records?`,
        [answer("Yes", !chosen), answer("No", chosen)],
      ];
  return prompt(
    questions.length > 1 ? `Question 1 of ${questions.length}` : "A question",
    h("p", null, text),
    h("div", { class: "row answers" }, answers, button("Show me", show, { class: "quiet" })),
  );
}
