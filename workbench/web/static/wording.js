// Numbers and lists, as people read them.

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const signed = (number) => (number < 0 ? `−${count(-number)}` : `+${count(number)}`);
export const ratio = (a, b) => (b ? (a / b).toFixed(2) : "–");
export const percent = (share) => `${(100 * share).toFixed(1)}%`;
export const shortened = (text, length) => (text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text);
export const joined = (items, between) => items.flatMap((item, i) => (i ? [between, item] : [item]));
