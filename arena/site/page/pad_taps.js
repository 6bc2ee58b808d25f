"use strict";
/* exported PadMemory, TapQueue, actionOf, isWholeTurn */
// The score pad's promise: a tap is written once and in its order, or else it stays in sight.
//
// A *tap* here is one change of the pad, such as a turn's points, a bust or an undo. It is kept in
// the browser until the server has written it, and is sent until the server answers. It has:
//
//   id        The server remembers it, so a tap that arrives twice is written once.
//   step      How many changes the pad has had before it. If the server counts otherwise, someone
//             else has changed the pad, and the tap is not written unless the person says so.
//   fields    The form to send, as pairs. It is null while the person types the tap anew.
//   words     What to call it on the page.
//
// The *draft* is what has been typed, but is not a tap yet: the turn's `points` or `dice`, the dice
// that are marked as `kept`, the `correction` of the turn that the person is `correcting`, and the
// fields of "Correct names and scores" that have been `edited`.

const NO_DRAFT = { points: "", dice: "", kept: null, correcting: null, correction: "", edited: null };

function actionOf(tap) {
  return new URLSearchParams(tap.fields ?? []).get("action");
}

/** Whether the tap is the next player's whole turn, whoever that is. */
function isWholeTurn(tap) {
  return ["write", "bust"].includes(actionOf(tap)) && !new URLSearchParams(tap.fields).has("turn");
}

/** What the browser keeps of one pad. All its tabs share it. */
class PadMemory {
  constructor(address) {
    this.prefix = `arena ${address} `;
    try {
      this.storage = localStorage;
    } catch {
      this.storage = {}; // The browser forbids storage, so this lasts as long as the page.
    }
  }

  // Each tap has a key of its own, so two tabs never write over each other's taps.
  get taps() {
    const keys = Object.keys(this.storage).filter((key) => this.isTapKey(key));
    const taps = keys.map((key) => JSON.parse(this.storage[key] ?? "null")).filter(Boolean);
    return taps.sort((one, other) => one.step - other.step || one.id.localeCompare(other.id));
  }

  isTapKey(key) {
    return key.startsWith(`${this.prefix}tap `);
  }

  keep(tap) {
    this.storage[`${this.prefix}tap ${tap.id}`] = JSON.stringify(tap);
  }

  forget(tap) {
    delete this.storage[`${this.prefix}tap ${tap.id}`];
  }

  /** The step after the last tap that any tab has had written. A page before it is out of date. */
  get writtenStep() {
    return Number(this.storage[`${this.prefix}written`] ?? 0);
  }

  set writtenStep(step) {
    this.storage[`${this.prefix}written`] = step;
  }

  get draft() {
    return { ...NO_DRAFT, ...JSON.parse(this.storage[`${this.prefix}draft`] ?? "{}") };
  }

  changeDraft(changes) {
    const text = JSON.stringify({ ...this.draft, ...changes });
    if (text === JSON.stringify(NO_DRAFT)) {
      delete this.storage[`${this.prefix}draft`];
    } else {
      this.storage[`${this.prefix}draft`] = text;
    }
  }
}

/**
 * Sends the taps one at a time, and after them the latest *look*: a request that changes nothing.
 *
 * `page` has `step()`, `untouched()`, `show(answer, request)` and `draw()`; see pad_keys.js.
 */
class TapQueue {
  static TIME_LIMIT_MS = 8000;
  static FIRST_PAUSE_MS = 200;
  static LONGEST_PAUSE_MS = 3000;

  /** How many requests in a row have had no answer. */
  failures = 0;
  #stop = null;
  #look = null;
  #looking = null;
  #isWorking = false;

  constructor(address, memory, page) {
    this.address = address;
    this.memory = memory;
    this.page = page;
  }

  /** The step that a new tap gets. */
  get nextStep() {
    const afterTaps = this.memory.taps.map((tap) => tap.step + 1);
    return Math.max(this.page.step(), this.memory.writtenStep, ...afterTaps);
  }

  /**
   * Why the first tap waits for the person, if it does. It has a message, and one of the reasons
   * "question", "changed" (by someone else), "refused" and "failed" (in the server).
   */
  get stop() {
    return this.#stop?.tap === JSON.stringify(this.memory.taps[0]) ? this.#stop : null;
  }

  get isRetyping() {
    return this.memory.taps[0]?.fields === null;
  }

  add(fields, words, step = this.nextStep) {
    const id = crypto.getRandomValues(new Uint32Array(2)).join("-");
    this.memory.keep({ id, step, fields, words });
    this.cancelLook();
    this.work();
  }

  /** Asks for advice or another view. Without `fields`, it fetches the pad as it is. */
  look(fields = null, { onlyIfChanged = false } = {}) {
    if (onlyIfChanged && this.#look) return;
    this.cancelLook();
    this.#look = { fields, onlyIfChanged };
    this.work();
  }

  get wantedLook() {
    return this.#look;
  }

  cancelLook() {
    this.#look = null;
    this.#looking?.abort();
  }

  /** The person has answered yes to the server's question about the first tap. */
  confirm() {
    const [tap] = this.memory.taps;
    this.memory.keep({ ...tap, fields: [...tap.fields, ["sure", ""]] });
    this.work();
  }

  /** The person has answered no. The tap is the draft again, and whatever came after it waits. */
  retype() {
    const [tap, ...later] = this.memory.taps;
    const { points, dice } = this.memory.draft;
    if (later.length || points || dice) {
      this.memory.keep({ ...tap, fields: null, laterDraft: { points, dice } });
    } else {
      this.#replaceTaps([], tap.step);
    }
    const form = new URLSearchParams(tap.fields);
    const typed = form.get("points") ?? "";
    if (form.has("turn")) {
      this.memory.changeDraft({ ...NO_DRAFT, correcting: form.get("turn"), correction: typed });
    } else {
      this.memory.changeDraft({ ...NO_DRAFT, points: typed });
    }
  }

  /** Puts a tap in the place of the one that was typed anew. Without `fields`, there is none. */
  finishRetyping(fields, words) {
    const [tap, ...later] = this.memory.taps;
    const retyped = fields ? [{ id: tap.id, fields, words }] : [];
    this.#replaceTaps([...retyped, ...later], tap.step);
    this.memory.changeDraft(tap.laterDraft);
  }

  /** The person wants the taps written on the pad as it now is. */
  writeAnyway() {
    this.#replaceTaps(this.memory.taps, this.page.step());
  }

  tryAgain() {
    this.#stop = null;
    this.work();
  }

  dropAll() {
    this.#replaceTaps([], 0);
  }

  #replaceTaps(taps, firstStep) {
    for (const old of this.memory.taps) {
      if (!taps.some((tap) => tap.id === old.id)) this.memory.forget(old);
    }
    taps.forEach((tap, place) => this.memory.keep({ ...tap, step: firstStep + place }));
    this.#stop = null;
    this.work();
  }

  /** Sends whatever waits. It can be called at any time. */
  async work() {
    if (this.#isWorking) return;
    this.#isWorking = true;
    try {
      for (let job = this.#nextJob(); job; job = this.#nextJob()) {
        await job();
        this.page.draw();
        await this.#pauseAfterFailure();
      }
    } finally {
      this.#isWorking = false;
    }
  }

  #nextJob() {
    const [tap] = this.memory.taps;
    if (tap && !this.stop && !this.isRetyping) return () => this.#sendTap(tap);
    if (this.#look && (!tap || this.isRetyping)) return () => this.#sendLook(this.#look);
    return null;
  }

  async #sendTap(tap) {
    const answer = await this.#ask([...tap.fields, ["tap", tap.id], ["step", tap.step]]);
    if (!answer) return;
    const isQuestioned = Boolean(answer.main?.querySelector(".question"));
    const isWritten = answer.status === 200 && !isQuestioned;
    // A form of names and scores that is refused comes back with all that was typed in it.
    const isHandedBack = Boolean(answer.main?.querySelector(".names"));
    await this.page.untouched();
    if (isWritten) this.memory.writtenStep = Math.max(this.memory.writtenStep, tap.step + 1);
    if (isWritten || isHandedBack) {
      this.memory.forget(tap);
    } else {
      const reason = { 200: "question", 409: "changed", 500: "failed" }[answer.status] ?? "refused";
      this.#stop = { tap: JSON.stringify(tap), reason, message: answer.message };
      this.#dropIfUndone(tap);
    }
    this.page.show(answer, { tap });
  }

  // Nobody need answer for a tap that they have already undone.
  #dropIfUndone(tap) {
    const [first, next, ...later] = this.memory.taps;
    const isUndone = first?.id === tap.id && next && actionOf(next) === "undo";
    if (isUndone && ["question", "refused"].includes(this.#stop.reason)) this.#replaceTaps(later, tap.step);
  }

  async #sendLook(look) {
    this.#looking = new AbortController();
    const fields = look.fields && [...look.fields, ["step", this.page.step()]];
    const written = this.memory.writtenStep;
    const answer = await this.#ask(fields, this.#looking);
    if (!answer) return;
    // The server has fewer changes than it has written, as when its store is put back from a copy.
    if (answer.step < written) this.memory.writtenStep = answer.step;
    await this.page.untouched();
    if (this.#look !== look) return;
    this.#look = null;
    this.page.show(answer, { look });
  }

  /** Returns the server's answer, or null if the request has to be made again. */
  async #ask(fields, controller = new AbortController()) {
    const timer = setTimeout(() => controller.abort("too slow"), TapQueue.TIME_LIMIT_MS);
    const form = fields ? { method: "POST", body: new URLSearchParams(fields) } : {};
    try {
      const response = await fetch(this.address, { ...form, signal: controller.signal });
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const main = page.querySelector("main:has([name=step])");
      const message = page.querySelector("main .problem")?.textContent;
      // The site is busy, or something on the way has answered in its place.
      const isPassing = response.status === 429 || message === undefined;
      this.failures = isPassing ? this.failures + 1 : 0;
      const step = Number(main?.querySelector("[name=step]").value);
      return isPassing ? null : { status: response.status, main, step, message };
    } catch {
      const isCancelled = controller.signal.aborted && controller.signal.reason !== "too slow";
      this.failures = isCancelled ? 0 : this.failures + 1;
      return null;
    } finally {
      clearTimeout(timer);
    }
  }

  async #pauseAfterFailure() {
    if (!this.failures) return;
    const pause = Math.min(TapQueue.FIRST_PAUSE_MS * 2 ** (this.failures - 1), TapQueue.LONGEST_PAUSE_MS);
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
