// Shows the view that the address names, and keeps it up to date.
const VIEWS = { overview: overviewView, category: categoryView, document: documentView, doubts: doubtsView, untagged: untaggedView, changes: changesView, ...(isLive && { rule: editorView, text: textView, next: queueView }) };
let turn = 0, complaint = "";

function showFrame() {
  const { changes, saved, now, faults, training } = state.status, kind = isLive ? "workbench" : "report";
  const figure = (name) => `${name}-F1 ${now[name].toFixed(3)}${saved && saved[name].toFixed(3) !== now[name].toFixed(3) ? ` (saved ${saved[name].toFixed(3)})` : ""}`;
  const key = JSON.stringify([changes.length, saved, now, state.overview.labelled]);
  if (byId("header").key !== key) {
    fill(Object.assign(byId("header"), { key }), make("b", {}, state.overview.folder), link("overview", {}, "Overview"), isLive && link("text", {}, "Try a text"),
      state.hasLabels && link("doubts", {}, "Doubted labels"), state.hasUnlabelled && link("untagged", {}, "Untagged"),
      isLive && state.overview.labelled - state.overview.model_labelled < state.overview.documents && link("next", {}, "Label next"), link("changes", {}, isLive ? `Changes (${changes.length} unsaved)` : `Corrections (${changes.length})`),
      make("span", {}, state.isJudged && `${state.overview.model_labelled ? "agreement with a model: " : ""}${figure("micro")} · ${figure("macro")}`,
        state.isJudged && state.hasUnlabelled && ` on ${counted(state.overview.labelled, "document")}`));
  }
  document.title = `taxorule ${kind}`;
  fill(byId("banner"), complaint && make("p", { className: "fault" }, complaint),
    state.overview.model_labelled > 0 && make("p", {}, `A model labelled ${count(state.overview.model_labelled)} of these documents. Figures that count them show agreement with that model, and not accuracy.`),
    faults.length > 0 && make("pre", {}, `These must be mended before you can save. Until then, the views show the last sound rules.\n${faults.join("\n")}`),
    training.stage && make("p", {}, `Retraining: ${training.stage} `, make("progress", { value: training.done })));
}

async function showView(isNew) {
  const [name, query] = location.hash.slice(1).split("?"), given = Object.fromEntries(new URLSearchParams(query)), own = ++turn;
  const slow = isNew && setTimeout(() => own === turn && fill(byId("main"), make("p", { className: "help" }, "Working…")), 500);
  const shown = await (Object.hasOwn(VIEWS, name) ? VIEWS[name] : overviewView)(given).catch(faultOf);
  clearTimeout(slow);
  if (own !== turn) return;
  const main = byId("main"), top = main.scrollTop;
  fill(main, shown).scrollTop = isNew ? 0 : top;
  const start = main.querySelector("[autofocus]") ?? (isNew && given.list && byId("list")) ?? main;
  if (isNew || document.activeElement === document.body) (start || main).focus({ preventScroll: true });
  if (isNew && given.list) byId("list")?.scrollIntoView();
}

// `isAsked` is false for the regular look at the files, which redraws only if they changed.
async function update(isAsked) {
  const before = state.status, status = await ask("status");
  const hasChanged = status.edition !== before?.edition;
  if (hasChanged) takeOverview(await ask("overview"));
  state.status = status;
  showFrame();
  if (hasChanged) showTree();
  if (isAsked || hasChanged || "stage" in status.training !== "stage" in before.training) await showView(!before);
}

// Asks for a change. Gives whether it was made.
async function act(name, given) {
  try {
    await ask(name, given);
    complaint = "";
    await update(true);
    return true;
  } catch (error) {
    complaint = error.message;
    showFrame();
    return false;
  }
}

async function watch() {
  await update(false).catch((error) => fill(byId("banner"), make("p", { className: "fault" }, error.message)));
  if (isLive) setTimeout(watch, 1000);
}

addEventListener("hashchange", () => { complaint = ""; showFrame(); showTree(); showView(true); });
addEventListener("storage", () => isLive || update(false));
addEventListener("keydown", (event) => {
  if (event.key === "/" && !event.target.matches("input, textarea")) { event.preventDefault(); byId("search").select(); }
});
byId("skip").onclick = () => byId("main").focus();
byId("search").oninput = showTree;
byId("search").onkeydown = (event) => event.key === "Enter" ? byId("tree").querySelector("a")?.click() : undefined;
watch();
