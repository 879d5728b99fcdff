// All that the page knows. Views only read it, and whatever changes it calls `redraw`.
import { ask } from "./api.js";
import { takeCategories } from "./taxonomy.js";

const LEAST_JUDGED = 100; // labelled documents. Fewer say something about single rules, but F1 on them would mislead.

export const state = {
  /** @type {any} */
  status: null,
  /** @type {any} */
  overview: null,
  hasLabels: false,
  hasUnlabelled: false,
  isJudged: false,
  /** Why the last action was refused. */
  complaint: "",
  /** Why the server does not answer. */
  outage: "",
  draw: () => {},
};

let isDrawDue = false;

export function redraw() {
  if (isDrawDue) return;
  isDrawDue = true;
  queueMicrotask(() => {
    isDrawDue = false;
    state.draw();
  });
}

/** What a person has typed or chosen. It outlives redraws and reloads. */
const entered = JSON.parse(sessionStorage.entered ?? "{}");

export const recall = (name, initial) => entered[name] ?? initial;

export function remember(name, value) {
  entered[name] = value;
  redraw();
  try {
    sessionStorage.entered = JSON.stringify(entered);
  } catch {
    // A very long text outlives only redraws.
  }
}

const answers = new Map();

export const isLoading = () => [...answers.values()].some((each) => each.isPending);

/**
 * The answer to a call, which is asked again whenever the rules or the labels change. Until it comes, `data` is the
 * earlier answer to the same question, and `last` that to any. Only one call of each name is under way at a time.
 */
export function use(name, given = {}) {
  if (!answers.has(name)) answers.set(name, {});
  const answer = answers.get(name);
  const [question, { edition }] = [JSON.stringify(given), state.status];
  const isSame = answer.question === question;
  const isFresh = isSame && answer.edition === edition;
  if (!isFresh && !answer.isPending) {
    answer.isPending = true;
    ask(name, given)
      .then(
        (data) => ({ data, last: data, error: null }),
        (error) => ({ data: undefined, error }),
      )
      .then((outcome) => {
        Object.assign(answer, outcome, { question, edition, isPending: false });
        redraw();
      });
  }
  return { data: isSame ? answer.data : undefined, error: isSame && answer.error, last: answer.last, isFresh };
}

const pauses = new Map();

/** Whether a value has stayed the same for a while, as typed text does when the typist pauses. */
export function hasSettled(name, value, milliseconds = 300) {
  const old = pauses.get(name);
  if (old && old.value === value) return old.isOver;
  clearTimeout(old?.timer);
  const pause = { value, isOver: false, timer: 0 };
  pause.timer = setTimeout(() => {
    pause.isOver = true;
    redraw();
  }, milliseconds);
  pauses.set(name, pause);
  return false;
}

async function readStatus() {
  try {
    const status = await ask("status");
    if (status.edition !== state.status?.edition) {
      const overview = await ask("overview");
      const { labelled, documents } = overview;
      const isJudged = labelled > 0 && labelled >= Math.min(LEAST_JUDGED, documents / 2);
      Object.assign(state, { overview, isJudged, hasLabels: labelled > 0, hasUnlabelled: labelled < documents });
      takeCategories(overview.categories);
    }
    if (state.outage || JSON.stringify(status) !== JSON.stringify(state.status)) redraw();
    Object.assign(state, { status, outage: "" });
  } catch (error) {
    state.outage = error.message;
    redraw();
  }
}

let lastTurn = Promise.resolve();

/** Actions and looks at the status take turns, so that an older answer never replaces a newer one. */
function inTurn(work) {
  lastTurn = lastTurn.then(work);
  return lastTurn;
}

export const refresh = () => inTurn(readStatus);

const underWay = new Set();

export const isActing = () => underWay.size > 0;

/** Asks for a change, and gives its answer to `onDone`. A repeat is dropped while the first is under way. */
export function act(name, given = {}, onDone = (_answer) => {}) {
  const call = JSON.stringify([name, given]);
  if (underWay.has(call)) return;
  underWay.add(call);
  redraw();
  inTurn(async () => {
    try {
      const answer = await ask(name, given);
      state.complaint = "";
      await readStatus();
      onDone(answer);
    } catch (error) {
      state.complaint = error.message;
    }
    underWay.delete(call);
    redraw();
  });
}
