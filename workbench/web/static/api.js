// Calls to the workbench's server, or in a report to its snapshot.
import { fromSnapshot, isLive } from "./snapshot.js";

const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}${/[.?]$/.test(text) ? "" : "."}`;

/** The server's answer to something that cannot be done. */
class Refusal extends Error {
  constructor(faults) {
    super(faults.map(({ message, fix }) => [message, fix].filter(Boolean).map(sentence).join(" ")).join("\n"));
    this.faults = faults;
  }
}

export async function ask(name, given = {}) {
  if (!isLive) return fromSnapshot[name](given);
  const headers = { Authorization: `Bearer ${new URLSearchParams(location.search).get("token")}` };
  const reply = await fetch(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(given) }).catch(() => null);
  if (reply?.ok) return reply.json();
  if (reply?.headers.get("content-type") === "application/json") throw new Refusal((await reply.json()).faults);
  throw new Error(
    reply?.status === 500
      ? "The workbench failed. Its terminal says why."
      : "The workbench has stopped. Your changes are kept, and this page goes on when you start it again.",
  );
}

export function download(name, text) {
  const href = URL.createObjectURL(new Blob([text]));
  Object.assign(document.createElement("a"), { href, download: name }).click();
}
