// How pages are fetched: in a browser, and signed in.

import { closeDialog, problem, showDialog, whenClosed } from "./dialog.js";
import { h } from "./dom.js";
import { act, call, currentSheet, request, store } from "./store.js";
import { button, checkbox } from "./widgets.js";

const TITLE = "Sign in";

/** Resolves to whether it worked. */
export function signIn(url) {
  const finish = () => request("signed-in", {});
  closeDialog();
  showDialog(
    TITLE,
    h("p", null, "A browser window is opening. Sign in there, then come back here."),
    h("div", { class: "row" }, button("I am signed in", finish, { class: "primary" })),
  );
  let isWaiting = true;
  whenClosed(() => isWaiting && finish());
  const signingIn = call("sign-in", { url }).finally(() => (isWaiting = false));
  return signingIn.then(
    () => (closeDialog(), true),
    (error) => (showDialog(TITLE, problem(error)), false),
  );
}

export const fetchingControls = () =>
  currentSheet().isLive && [
    checkbox("Run scripts", store.view.render, (on) => act({ do: "render", on }), {
      title: "Load the pages in a browser, for a site that builds them with scripts. It is slower.",
    }),
    button("Sign in", () => signIn(currentSheet().name), { class: "quiet" }),
  ];
