// Draws the frame, and in it the view that the address names.
import { endArrival, keepScroll, route, settle } from "./address.js";
import { categoryView } from "./category.js";
import { changesView, stepBar } from "./changes.js";
import { find, h, patch } from "./dom.js";
import { editorView } from "./editor.js";
import { addView, moveView, renameView } from "./forms.js";
import { keyList } from "./keys.js";
import { doubtsView, untaggedView } from "./labels.js";
import { overviewView } from "./overview.js";
import { queueView } from "./queue.js";
import { documentView, textView } from "./reasons.js";
import { isLive } from "./snapshot.js";
import { isActing, isLoading, refresh, state } from "./state.js";
import { treeView } from "./tree.js";
import { link, trainingMark } from "./widgets.js";
import { count, counted } from "./wording.js";

const LIVE_VIEWS = {
  rule: editorView,
  text: textView,
  queue: queueView,
  add: addView,
  rename: renameView,
  move: moveView,
};
const VIEWS = new Map(
  Object.entries({
    category: categoryView,
    document: documentView,
    doubts: doubtsView,
    untagged: untaggedView,
    changes: changesView,
    ...(isLive && LIVE_VIEWS),
  }),
);

function headline() {
  const { held_out: held, trained_share: share, model_labelled: byModel } = state.overview;
  const { now, saved } = state.status;
  if (!state.isJudged) return null;
  const figure = (f1) => f1.micro.toFixed(3);
  const moved = saved && figure(saved) !== figure(now) && ` (saved ${figure(saved)})`;
  const here = [byModel > 0 && "agreement with a model: ", figure(now), moved];
  const leads = share > 0 && held?.f1;
  return h(
    "span",
    { id: "headline" },
    "micro-F1 ",
    leads ? [h("b", {}, figure(held.f1)), " held out · ", here] : h("b", {}, here),
    " ",
    trainingMark(),
  );
}

function header() {
  const { folder, labelled, model_labelled: byModel, documents } = state.overview;
  const unsaved = state.status.changes.length;
  const tab = (view, label, key) =>
    link(view, {}, label, { "data-key": key, "aria-current": route().view === view && "page" });
  return h(
    "header",
    {},
    h("b", { class: "folder" }, folder),
    h(
      "div",
      { class: "tabs" },
      tab("overview", "Overview", "o"),
      isLive && tab("text", "Try a text", "t"),
      state.hasLabels && tab("doubts", "Doubted labels", "d"),
      state.hasUnlabelled && tab("untagged", "Untagged"),
      isLive && labelled - byModel < documents && tab("queue", "Label next", "l"),
      tab("changes", `${isLive ? "Changes" : "Corrections"}${unsaved ? ` (${count(unsaved)})` : ""}`, "c"),
    ),
    headline(),
  );
}

function banner() {
  const { faults, training, changes } = state.status;
  const conflicts = changes.filter((each) => each.conflict).length;
  const byModel = state.overview.model_labelled;
  const mend = "These faults must be mended before you can save. Until then, the views show the last sound rules.";
  return h(
    "div",
    { id: "banner", role: "status" },
    state.outage && h("p", { class: "fault" }, state.outage),
    state.complaint && h("p", { class: "fault" }, state.complaint),
    faults.length > 0 && h("pre", {}, [mend, ...faults].join("\n")),
    conflicts > 0 &&
      h("p", {}, link("changes", {}, `${counted(conflicts, "change")} cannot be saved until you settle a conflict.`)),
    byModel > 0 &&
      h("p", {}, `A model labelled ${count(byModel)} of these documents, so figures show agreement, and not accuracy.`),
    training.stage && h("p", {}, `Retraining: ${training.stage} `, h("progress", { value: training.done })),
  );
}

let lastHash = "";

state.draw = () => {
  const app = /** @type {HTMLElement} */ (find("#app"));
  if (!state.status) return patch(app, [h("p", { class: "fault" }, state.outage)]);
  const { view, given } = route();
  const { title, body } = (VIEWS.get(view) ?? overviewView)(given);
  const content = h("div", { key: `${view} ${given.id ?? given.key}`, class: "content" }, body);
  const main = h(
    "main",
    { tabindex: -1, onscroll: keepScroll, onwheel: endArrival, onpointerdown: endArrival },
    content,
  );
  patch(app, [header(), banner(), main, isLive && stepBar(), treeView(), keyList()]);
  app.setAttribute("aria-busy", String(isActing() || isLoading()));
  document.title = `${title} · ${state.overview.folder} · taxorule`;
  settle();
  if (lastHash !== location.hash) find("#tree .current")?.scrollIntoView({ block: "nearest" });
  lastHash = location.hash;
};

async function watch() {
  await refresh();
  if (isLive) setTimeout(watch, 1000);
}

addEventListener("storage", refresh);
watch();
