// Choosing categories by name.
import { h } from "./dom.js";
import { recall, remember } from "./state.js";
import { categoriesLike, isCalled, nameOf, pathTo } from "./taxonomy.js";
import { button } from "./widgets.js";

const MOST_OFFERED = 7;

/**
 * A picker's state, which is remembered under its name. `ids` includes a name that is typed and not yet entered, and
 * `isUnclear` says that what is typed could be several categories, or none.
 */
export function picker(name, initial, { isSingle = false } = {}) {
  const { entered = initial, typed = "", active = null } = recall(name, {});
  const matches = typed.trim() ? categoriesLike(typed).slice(0, MOST_OFFERED) : [];
  const exact = matches.filter((each) => isCalled(each, typed));
  const meant = matches[active] ?? [exact, matches].find((some) => some.length === 1)?.[0];
  const withOne = (id) => (isSingle ? [id] : [...new Set([...entered, id])]);
  return {
    name,
    entered,
    typed,
    matches,
    active: active ?? 0,
    ids: meant ? withOne(meant.id) : entered,
    isUnclear: Boolean(typed.trim()) && !meant,
    add: (id) => remember(name, { entered: withOne(id) }),
    set: (ids) => remember(name, { entered: ids }),
    update: (changes) => remember(name, { ...recall(name, {}), ...changes }),
    forget: () => remember(name, undefined),
  };
}

function onPickerKey(event, chosen, onConfirm) {
  const { matches, active, typed } = chosen;
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (event.isComposing) return;
  if (step && matches.length) chosen.update({ active: (active + step + matches.length) % matches.length });
  else if (event.key === "Escape" && typed) chosen.update({ typed: "", active: null });
  else if (event.key !== "Enter") return;
  else if (matches.length) chosen.add(matches[active].id);
  else if (!typed.trim() && !event.repeat) onConfirm();
  event.preventDefault();
}

/** `offered` are the ids that one click adds. Enter in the empty field calls `onConfirm`. */
export function pickerField(chosen, { offered = /** @type {string[]} */ ([]), onConfirm = () => {}, props = {} } = {}) {
  const { entered, typed, matches, active } = chosen;
  const remover = (id) => {
    const remove = () => chosen.set(entered.filter((each) => each !== id));
    const cross = button("×", remove, { "aria-label": `Remove ${nameOf(id)}`, class: "cross" });
    return h("span", { class: "pill", key: id, title: pathTo(id) }, nameOf(id), cross);
  };
  const option = ({ id, name }, place) => {
    const props = { key: id, role: "option", "aria-selected": String(place === active), onclick: () => chosen.add(id) };
    return h(
      "li",
      { ...props, onmousedown: (event) => event.preventDefault() },
      name,
      " ",
      h("small", {}, id, " ", pathTo(id)),
    );
  };
  const input = h("input", {
    value: typed,
    role: "combobox",
    "aria-expanded": String(matches.length > 0),
    "aria-label": "A category's name",
    placeholder: "Type a category's name",
    oninput: ({ target }) => {
      chosen.update({ typed: target.value, active: null });
      requestAnimationFrame(() => target.closest(".picker").scrollIntoView({ block: "nearest" }));
    },
    onkeydown: (event) => onPickerKey(event, chosen, onConfirm),
    ...props,
  });
  const adders = offered
    .filter((id) => !entered.includes(id))
    .map((id) => button(`+ ${nameOf(id)}`, () => chosen.add(id), { key: id, class: "small" }));
  return h(
    "div",
    { class: "picker" },
    h("div", { class: "actions" }, entered.map(remover), input, adders),
    matches.length > 0 && h("ul", { role: "listbox" }, matches.map(option)),
    chosen.isUnclear &&
      h("p", { class: "fault" }, matches.length ? "Choose one of these." : "No category has this name."),
  );
}
