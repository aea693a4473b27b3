// The server holds the work and sends a `view` of it. The rest of `store` is only about this window.

export const store = {
  view: null,
  selected: null, // { field, row, node }: a cell of the table, and which of its values
  aim: null, // { field, row }: the next click on the page is an example of this field
  draft: null, // { field, xpath, rows, error }: an XPath that is being typed
  unfolded: null, // the name of the field whose settings are shown
  notice: null, // { text, isError }
  pending: 0,
};

const listeners = [];
let queue = Promise.resolve();

export const subscribe = (listener) => listeners.push(listener);

export function update(changes) {
  Object.assign(store, changes);
  for (const listener of listeners) listener(changes);
}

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

export async function request(name, body) {
  const response = await fetch(`api/${name}`, {
    method: "POST",
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    throw new Error("The studio is not answering. Is its command still running?");
  });
  const answer = await response.json().catch(() => ({ error: "The studio failed. Its terminal says why." }));
  if (!response.ok) throw Object.assign(new Error(answer.error), answer);
  return answer;
}

/** Run requests one at a time, in the order of the clicks, and show the view that each gives. */
function enqueue(send) {
  update({ pending: store.pending + 1 });
  const done = queue.then(send).then(receive);
  queue = done.catch(() => {}).then(() => update({ pending: store.pending - 1 }));
  return done;
}

function receive(view) {
  const isSamePage = view.sheet === store.view?.sheet;
  const isSameTable = isSamePage && view.rows.length === store.view.rows.length;
  history.replaceState(null, "", view.sheet ? `#${view.sheet}` : location.pathname);
  update({
    view,
    selected: view.selected ?? (isSameTable ? store.selected : null),
    aim: null,
    draft: null,
    notice: view.message ? { text: view.message } : null,
  });
}

export const call = (name, body) => enqueue(() => request(name, { sheet: store.view?.sheet ?? null, ...body }));

export const upload = (file, url = "") =>
  enqueue(() => request(`upload?${new URLSearchParams({ name: file.name, url, sheet: store.view.sheet ?? 0 })}`, file));

export const attempt = (action, sheet = store.view.sheet) =>
  enqueue(() => request("act", { sheet, version: store.view.version, action }));

export async function complain(error) {
  if (error.kind === "StaleVersion") await call("view");
  update({ notice: { text: error.message, isError: true } });
}

/** Resolves to whether it worked. If not, the person has been told why. */
export const act = (action) =>
  attempt(action).then(
    () => true,
    (error) => complain(error).then(() => false),
  );

export const showSheet = (sheet) => call("view", { sheet }).catch(complain);
