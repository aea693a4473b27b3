// What waits for a decision: repairs, and the learner's questions.

import { $, h, render } from "./dom.js";
import { signIn } from "./fetching.js";
import { reveal } from "./frame.js";
import { earlierWork } from "./opening.js";
import { act, columns, currentSheet, nameOf, showSheet, store, update } from "./store.js";
import { button, count } from "./widgets.js";

export function drawPrompts() {
  const { repairs, unrecovered, questions, proposal, suggestions, drafts, draftProblem, looksScripted, wall } =
    store.view;
  const { warning } = currentSheet();
  const acceptAll = () => act({ do: "decide", repairs: repairs.map(({ field }) => field), accept: true });
  render(
    $("prompts"),
    proposal && decision(proposal),
    drafts.length > 0 && prompt("Earlier work", earlierWork()),
    Boolean(draftProblem) && prompt("Not kept", h("p", null, draftProblem)),
    looksScripted && scripted(),
    Boolean(wall) && barred(wall),
    Boolean(warning) && prompt("The site's rules", h("p", null, warning)),
    suggestions.length > 0 && choices(suggestions),
    repairs.length > 1 &&
      h("div", { class: "title offers" }, h("h2", null, `${repairs.length} repairs`), button("Accept all", acceptAll)),
    repairs.map(repair),
    unrecovered.length > 0 && lost(unrecovered),
    !proposal && questions.slice(0, 1).map(question),
  );
  if (proposal) $("side").scrollTop = 0;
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

function decision({ counts, changes, canConfine }) {
  const verbs = { removed: "remove", added: "add", changed: "change" };
  const sums = Object.entries(counts).map(([kind, number]) => `${verbs[kind]} ${count(number, "other row")}`);
  const shown = (values) => (values.length ? short(values) : "no value");
  const change = ({ kind, page, row, field, old, new: now }) =>
    h(
      "li",
      null,
      kind === "added" ? "New" : `Row ${row + 1}`,
      store.view.sheets.length > 1 && ` of ${page}`,
      field && `, ${field}`,
      ": ",
      kind !== "added" && h("del", null, shown(old)),
      kind === "changed" && " → ",
      kind !== "removed" && h("ins", null, shown(now)),
    );
  const take = (label, choice, props) => button(label, () => act({ do: "confirm", take: choice }), props);
  return h(
    "section",
    { class: "prompt", id: "proposal", "aria-label": "Other rows would change" },
    h("h2", null, `That would also ${sums.join(" and ")}`),
    h("ul", { class: "changes" }, changes.map(change)),
    h(
      "div",
      { class: "row answers" },
      take("Change them too", "all"),
      canConfine && take("Only this one", "this"),
      take("Cancel", "none", { class: "quiet" }),
    ),
  );
}

function choices(suggestions) {
  const choose = (number) => () => act({ do: "suggest", number });
  const option = ({ count: records, fields, isList }, number) =>
    button(
      [
        h("strong", null, isList ? count(records, "record") : "One record"),
        h("span", { class: "clipped muted" }, fields.join(", ")),
      ],
      choose(number),
      {
        "aria-pressed": number === store.view.suggestion,
        disabled: number === store.view.suggestion,
      },
    );
  return h(
    "section",
    { class: "suggestions", "aria-label": "Suggestions" },
    h(
      "div",
      { class: "title" },
      h("h2", null, "Suggestions"),
      store.view.fields.length > 0 && button("Start clean", choose(null)),
    ),
    suggestions.map(option),
  );
}

const scripted = () =>
  prompt(
    "Scripts seem to build this page",
    currentSheet().isLive
      ? h(
          "div",
          { class: "row" },
          button("Load it in a browser", () => act({ do: "render", on: true }), { class: "primary" }),
        )
      : h(
          "p",
          null,
          "The file has little text. Add the page by its address, or save it from a browser once it has loaded.",
        ),
  );

const barred = (sign) =>
  prompt(
    "This may not be the page you want",
    h("p", null, `It looks like a login or an error: ${sign}.`),
    h(
      "div",
      { class: "row" },
      button("Sign in to the site", () => signIn(currentSheet().name)),
    ),
  );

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
  if (!fields.length) return null;
  return prompt(
    "Needs an example",
    h("p", null, "These are not repaired. Choose one, then click its value on the page."),
    h("div", { class: "row answers" }, fields.map(aim)),
  );
}

function question({ sheet, node, field, about, chosen, rival, others }) {
  const { sheets, questions, isList } = store.view;
  const page = sheets.find(({ id }) => id === sheet).label;
  const record = !isList ? page : about ? `${short(about)} on ${page}` : `the marked record on ${page}`;
  const answer = (label, rival, other) => button(label, () => act({ do: "answer", question: 0, rival, other }));
  const label = (value) => (value === null ? "It has none" : short(value));
  const show = async () => {
    if (sheet !== store.view.sheet) await showSheet(sheet);
    reveal(node);
  };
  const correct = async () => {
    await show();
    const row = isList ? store.view.rows.findIndex(({ nodes }) => nodes.includes(node)) : 0;
    update({ aim: { field, row: row < 0 ? null : row } });
  };
  const [text, answers] = field.length
    ? [
        `Which is the ${nameOf(field)} of ${record}?`,
        chosen === rival
          ? [answer(label(chosen), false), button("Let me click it", correct)]
          : [
              answer(label(chosen), false),
              answer(label(rival), true),
              others.map((value, n) => answer(label(value), true, n)),
            ],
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
