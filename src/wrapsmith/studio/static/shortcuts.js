import { $ } from "./dom.js";
import { cancelFetching } from "./opening.js";
import { save } from "./saving.js";
import { act, store, update } from "./store.js";

export function onShortcut(event) {
  if (!store.view || $("dialog").open) return;
  if (event.key === "Escape") {
    cancelFetching();
    if (store.view.proposal) return void act({ do: "confirm", take: "none" });
    return update(store.aim || store.draft ? { aim: null, draft: null } : { selected: null, notice: null });
  }
  if (!event.ctrlKey && !event.metaKey) return;
  const key = event.key.toLowerCase();
  const isTyping = event.target.matches("input[type=text], textarea") && event.view === window;
  if (key === "s") save();
  else if ((key === "z" || key === "y") && !isTyping) act({ do: key === "y" || event.shiftKey ? "redo" : "undo" });
  else return;
  event.preventDefault();
}
