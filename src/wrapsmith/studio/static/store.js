// The server holds the work and sends a `view` of it. The rest of `store` is only about this window.

export const store = {
  view: null,
  selected: null, // { field, row, node }: a cell of the table, and which of its values
  aim: null, // { field, row }: the next click on the page is an example of this field
  draft: null, // { field, xpath, keys, rows, note, error }: a rule that is being typed
  unfolded: null, // the name of the field whose settings are shown
  notice: null, // { text, isError }
  pending: 0,
};

const listeners = [];
let queue = Promise.resolve();
let reshaped = 0; // counts the answers after which a row's or a question's number may mean another
const renames = []; // [path, name], for an action that was asked for before its field's new name came back

// These name a row, a question or a repair by what was on screen, and must not act on what took its place.
const POSITIONAL = [
  "refuse",
  "answer",
  "decide",
  "delete",
  "confirm",
  "follow",
  "reassign",
  "reread",
  "close",
  "fetch",
];
const KEEPS_ROWS = ["rename", "move", "convert", "trust", "paging"];

export const subscribe = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(store, changes);
  if ("draft" in changes) {
    const { field, xpath, keys } = store.draft ?? {};
    sessionStorage.setItem(location.pathname, JSON.stringify(field ? { field, xpath, keys } : null));
  }
  for (const listener of listeners) listener(changes);
}

/** The rule that was being typed before a reload. */
export const earlierDraft = () => JSON.parse(sessionStorage.getItem(location.pathname));

export const nameOf = (path) => path.join(".");

/** The fields that have values, in the order of each row's cells. */
export const columns = () => store.view.fields.filter((field) => !field.isGroup);

export const columnOf = (path) => columns().findIndex((field) => nameOf(field.path) === nameOf(path));

export const currentSheet = () => store.view.sheets.find((sheet) => sheet.id === store.view.sheet);

/** The selected cell, its column, and the place on the page of the value that is meant. */
export function selectedCell() {
  const { selected, view } = store;
  const column = selected ? columnOf(selected.field) : -1;
  const cell = view.rows[selected?.row]?.cells[column];
  if (!cell) return null;
  const place = Math.max(
    cell.picks.findIndex((pick) => pick.node === selected.node),
    0,
  );
  return { ...selected, cell, column, place, pick: cell.picks[place] };
}

export async function request(name, body, signal) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    signal,
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    if (signal?.aborted) throw Object.assign(new Error("It was cancelled."), { kind: "Dropped" });
    throw new Error("The studio is not answering. Is its command still running?");
  });
  const answer = await response.json().catch(() => ({ error: "The studio failed. Its terminal says why." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), answer);
  return answer;
}

/** Run requests one at a time, in the order of the clicks, and show the view that each gives. */
function enqueue(send, action = {}) {
  update({ pending: store.pending + 1 });
  const done = queue.then(send).then((view) => receive(view, action));
  queue = done.catch(() => {}).then(() => update({ pending: store.pending - 1 }));
  return done;
}

export const settled = () => queue;

const renamed = (path, [old, name]) =>
  path && old.every((part, place) => part === path[place]) ? path.with(old.length - 1, name) : path;

function receive(view, action) {
  const before = store.view;
  const isSamePage = view.sheet === before?.sheet;
  const isSameWork = view.sheets.some(({ id }) => id === before?.sheet) && view.link === before?.link;
  if (view.version !== before?.version && !KEEPS_ROWS.includes(action.do)) reshaped++;
  const rename = action.do === "rename" && [action.field, action.name];
  if (rename) renames.push(rename);
  const follow = (part) => (rename && part ? { ...part, field: renamed(part.field, rename) } : part);
  const unfolded = before?.fields.find(({ path }) => nameOf(path) === store.unfolded)?.path;
  const [selected, draft] = [store.selected, store.draft].map(follow);
  const hasRule =
    draft && (draft.field.length ? view.fields.some(({ path }) => nameOf(path) === nameOf(draft.field)) : view.records);
  // After a row has gone, the keyboard goes on from the one that took its place.
  const staysPut = isSamePage && (view.rows.length === before.rows.length || ["refuse", "confirm"].includes(action.do));
  history.replaceState(null, "", view.sheet ? `#${view.sheet}` : location.pathname);
  update({
    view,
    selected:
      view.selected ??
      (staysPut && selected ? { ...selected, row: Math.min(selected.row, view.rows.length - 1) } : null),
    aim: null,
    draft: hasRule && isSameWork && action.do !== "rewrite" ? { ...draft, rows: null } : null,
    notice: view.message ? { text: view.message } : null,
    ...(rename && unfolded && { unfolded: nameOf(renamed(unfolded, rename)) }),
  });
}

/** With `isChecked`, it is refused if the work was changed in another window. */
export const call = (name, body, { isChecked } = {}) =>
  enqueue(() =>
    request(name, { sheet: store.view?.sheet ?? null, ...(isChecked && { version: store.view.version }), ...body }),
  );

export const upload = (file, url = "") =>
  enqueue(() => request(`upload?${new URLSearchParams({ name: file.name, url, sheet: store.view.sheet ?? 0 })}`, file));

export function attempt(action, signal) {
  const [sheet, seen, known] = [store.view.sheet, reshaped, renames.length];
  const sent = { ...action };
  return enqueue(() => {
    if (seen !== reshaped && (POSITIONAL.includes(action.do) || Number.isInteger(action.row)))
      throw Object.assign(new Error("The table changed before that took effect, so it was not done."), {
        kind: "Outdated",
      });
    if (action.field) sent.field = renames.slice(known).reduce(renamed, action.field);
    return request("act", { sheet, version: store.view.version, action: sent }, signal);
  }, sent);
}

export async function complain(error) {
  if (error.kind === "StaleVersion") await call("view");
  if (error.kind !== "Dropped") update({ notice: { text: error.message, isError: true } });
}

/** Resolves to whether it worked. If not, the person has been told why. */
export const act = (action) =>
  attempt(action).then(
    () => true,
    (error) => complain(error).then(() => false),
  );

export const showSheet = (sheet) => call("view", { sheet }).catch(complain);
