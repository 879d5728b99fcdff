// Every view has an address, and every visit remembers how far it was scrolled.
import { find } from "./dom.js";
import { isLoading, redraw, state } from "./state.js";

export function addressOf(view, given = {}) {
  const query = new URLSearchParams(Object.entries(given).filter(([, value]) => value || value === 0));
  return `#${view}${query.size ? `?${query}` : ""}`;
}

export function route() {
  const [view, query] = location.hash.slice(1).split("?");
  return { view: view || "overview", given: Object.fromEntries(new URLSearchParams(query)) };
}

export const go = (view, given = {}) => location.assign(addressOf(view, given));
export const goInstead = (view, given = {}) => location.replace(addressOf(view, given));

/** A callback that does nothing once the person has gone to another view. */
export function whileHere(callback) {
  const here = location.hash;
  return (...given) => location.hash === here && callback(...given);
}

let arrival = { hash: "?", visit: "", isOver: false, isNew: true, isFocused: false };

function arrive() {
  const [isNew, visit] = [!history.state, history.state?.visit ?? `visit ${Math.random()}`];
  history.replaceState({ visit }, "");
  arrival = { hash: location.hash, visit, isOver: false, isNew, isFocused: false };
}

/** Call this after each drawing. Until a view has all its answers, it is scrolled to where it should start. */
export function settle() {
  const main = /** @type {HTMLElement} */ (find("main"));
  if (arrival.hash !== location.hash) arrive();
  if (!arrival.isOver) {
    const list = arrival.isNew && route().given.list && find("#list");
    if (list) list.scrollIntoView();
    else main.scrollTop = Number(sessionStorage[arrival.visit] ?? 0);
    const start = /** @type {HTMLInputElement | null} */ (find("main [autofocus]"));
    if (!arrival.isFocused || (start && document.activeElement === main)) {
      (start ?? main).focus({ preventScroll: true });
      const caret = start?.id === "code" ? start.value.search(/\)?( @[\d.]+)?$/) : Infinity;
      start?.setSelectionRange(Math.min(caret, start.value.length), Math.min(caret, start.value.length));
    }
    Object.assign(arrival, { isOver: !isLoading(), isFocused: true });
  }
  if (document.activeElement === document.body) main.focus({ preventScroll: true });
}

export function keepScroll(event) {
  if (arrival.isOver && arrival.hash === location.hash) sessionStorage[arrival.visit] = event.target.scrollTop;
}

export function endArrival() {
  arrival.isOver = true;
}

addEventListener("hashchange", () => {
  state.complaint = "";
  redraw();
});
