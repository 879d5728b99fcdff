// The keyboard. A key presses the element that names it in `data-key`, so it can do only what is on show.
import { find, h } from "./dom.js";
import { isLive } from "./snapshot.js";
import { actions, button, table } from "./widgets.js";

const FOR_ALL = [
  ["/", "Find a category"],
  ["↑ ↓", "Move through the rules, documents or categories"],
  ["← →", "Close or open a category in the taxonomy"],
  ["Esc", "Cancel, or leave a field"],
  ["O, D, C", "Go to the overview, the doubted labels, or the changes"],
];
const FOR_THE_WORKBENCH = [
  ["T, L", "Try a text, or label the next document"],
  ["A", "Add a rule to this category"],
  ["1 to 5, Y, N", "Label next: choose a suggestion, all its tags, or no category"],
  ["E, S, U", "Label next: choose by name, skip, or take the last answer back"],
  ["Ctrl+Z, Ctrl+Shift+Z", "Undo or redo an unsaved change"],
  ["Ctrl+S", "Save"],
];

const keysDialog = () => /** @type {HTMLDialogElement} */ (find("dialog"));

export const keysButton = () =>
  button("?", () => keysDialog().showModal(), { "data-key": "?", "aria-label": "Keys", title: "Keys" });

export function keyList() {
  const rows = [...FOR_ALL, ...(isLive ? FOR_THE_WORKBENCH : [])].map(([keys, what]) => [
    keys,
    h("kbd", {}, keys),
    what,
  ]);
  return h(
    "dialog",
    { "aria-label": "Keys" },
    table(["key", "what it does"], rows),
    actions(button("Close", () => keysDialog().close())),
  );
}

function moveAmongRows(from, step) {
  const rows = [...(from.closest("nav, main") ?? document).querySelectorAll("[data-row]:not(:disabled)")];
  const isPast = (row) =>
    row !== from && Boolean(from.compareDocumentPosition(row) & Node.DOCUMENT_POSITION_FOLLOWING) === step > 0;
  const row = step > 0 ? rows.find(isPast) : rows.findLast(isPast);
  row?.focus();
  return Boolean(row);
}

function nameOfKey({ key, ctrlKey, metaKey, shiftKey }) {
  const own = key.length > 1 ? key : key.toLowerCase();
  return ctrlKey || metaKey ? `Control+${shiftKey ? own.toUpperCase() : own}` : own;
}

/** Gives whether the key was taken. */
function press(event) {
  const { target } = event;
  const [name, isTyping] = [nameOfKey(event), target.matches("input, textarea")];
  const owner = find(`[data-key="${CSS.escape(name)}"]`);
  if (isTyping && name === "Escape" && (!owner || target.closest("nav"))) {
    find("main")?.focus();
    return false;
  }
  if (isTyping && name !== "Escape" && name !== "Control+s") return false;
  if (name === "ArrowDown" || name === "ArrowUp") return moveAmongRows(target, name === "ArrowDown" ? 1 : -1);
  if (name === "/") /** @type {HTMLInputElement} */ (find("#search")).select();
  else if (!event.repeat) owner?.click();
  return name === "/" || name === "Control+s" || Boolean(owner);
}

addEventListener("keydown", (event) => {
  const isHeldOnAButton =
    event.repeat && ["Enter", " "].includes(event.key) && event.target instanceof HTMLButtonElement;
  const isOurs = !(event.defaultPrevented || event.altKey || event.isComposing || keysDialog()?.open);
  if (isHeldOnAButton || (isOurs && press(event))) event.preventDefault();
});

// By the second click of a double click, something else may lie under the pointer.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2) return;
    event.preventDefault();
    event.stopPropagation();
  },
  { capture: true },
);
