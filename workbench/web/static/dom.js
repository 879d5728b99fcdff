// Views describe elements with `h`, and `patch` changes only what differs on the page. So a redraw never takes away
// a caret, a focus or a scroll position. Strings become text, never markup.

/** @typedef {{tag: string, props: Record<string, any>, children: any[]}} Described */

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "disabled"]);

/** @type {WeakMap<Node, {key: string, props: Record<string, any>}>} */
const drawnAs = new WeakMap();

/**
 * A child can be an element, a string, a number, a list of those, or something false. `props` has attributes,
 * handlers such as `onclick`, and perhaps a `key`, which tells the element from its siblings.
 * @returns {Described}
 */
export function h(tag, props = {}, ...children) {
  return { tag, props, children };
}

/** Each child that shows anything, after a key that stays the same when its siblings come and go. */
function keyed(children, path = "") {
  return children.flatMap((child, place) => {
    if (Array.isArray(child)) return keyed(child, `${path}${place}.`);
    return child || child === 0 ? [[`${path}${child.props?.key ?? place} ${child.tag}`, child]] : [];
  });
}

function created(child, parent) {
  if (!child.tag) return document.createTextNode("");
  const isSvg = child.tag === "svg" || parent.namespaceURI === SVG;
  return isSvg ? document.createElementNS(SVG, child.tag) : document.createElement(child.tag);
}

function setProps(element, before, after) {
  for (const name of Object.keys({ ...before, ...after })) {
    const value = after[name] ?? false;
    if (name.startsWith("on")) element[name] = value || null;
    else if (PROPERTIES.has(name)) {
      if (element[name] !== value) element[name] = value;
    } else if (name === "key" || after[name] === before[name]) continue;
    else if (value === false) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
}

/** Gives `parent` these children. */
export function patch(parent, children) {
  const wanted = keyed(children);
  const keys = new Set(wanted.map(([key]) => key));
  const old = new Map();
  for (const node of [...parent.childNodes]) {
    const key = drawnAs.get(node)?.key;
    if (keys.has(key) && !old.has(key)) old.set(key, node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const [key, child] of wanted) {
    const node = old.get(key) ?? created(child, parent);
    old.delete(key);
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (child.tag) {
      setProps(node, drawnAs.get(node)?.props ?? {}, child.props);
      patch(node, child.children);
    } else if (node.data !== String(child)) node.data = child;
    drawnAs.set(node, { key, props: child.props ?? {} });
  }
}

/** @returns {HTMLElement | null} */
export const find = (selector) => document.querySelector(selector);
