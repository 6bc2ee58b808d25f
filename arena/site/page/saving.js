"use strict";
/* global Copies */
/* exported Saver */

/**
 * Saves a draft, under one promise: whatever is typed is kept until its author drops it.
 *
 * Four rules keep that promise.
 *
 * 1. All that the server has not confirmed is also in a copy in the browser. The next page that
 *    opens takes the copy over, and goes on where this one stopped.
 * 2. Requests go one at a time, and each is repeated until it is answered. The server knows a
 *    repeat by its `sender` and `number`, and carries it out only once. So a lost answer is harmless.
 * 3. A request names the revision that its text was edited from. If the draft has changed since,
 *    the server refuses and sends its own text. Nothing is saved until the author has chosen.
 * 4. A text that makes way for another is set aside, and the server keeps it as an earlier draft.
 *
 * The server answers a request with one of these:
 *
 *     { revision }         It is saved. A hand-in also gets the latest `version`.
 *     { revision, error }  It is saved, but the try or the hand-in is refused. This has `version` too.
 *     { draft, error }     It is not saved, since the server has this other draft.
 *     { error }            It is not saved, for the reason given.
 *
 * This script knows nothing of the page. draft.js shows its state, and passes on what is typed.
 */
class Saver {
  static TRY = "try";
  static HAND_IN = "hand in";
  static #TYPING_PAUSE_MS = 600;
  static #RETRY_MS = 1500;
  static #PATIENCE_MS = 8000;

  /** What the editor holds. */
  text;
  /** The texts that wait to be kept as earlier drafts, each as { code, reason }. */
  aside = [];
  /** The server's draft, while the author has to choose between that and `text`. */
  conflict = null;
  /**
   * Why the last try and the last hand-in were refused, by their actions. A hand-in's refusal
   * outlasts the page. It ends when she hands in again, or when a later version arrives.
   */
  refusals = {};
  /** The number of the version that this page has last handed in. */
  handedIn = null;
  /** Whether the browser holds a copy of all that is unconfirmed. */
  hasCopy = true;

  /** The draft that `text` was edited from, as { revision, code }. */
  #base;
  /** The requests that have no answer yet, oldest first. */
  #outbox = [];
  /** The latest draft and the latest version that the server is known to have. */
  #newest;
  #latestVersion = 0;
  /** What the latest version was when the hand-in in `refusals` was refused. */
  #refusedAfter = 0;
  /** Why the request that is being repeated has no answer yet. */
  #delay = "";
  /** A text that the server has refused for its length, as { code, error }. It is not sent again. */
  #tooLong = null;
  #sender = crypto.getRandomValues(new Uint32Array(4)).join("-");
  #requestsMade = 0;
  #isSending = false;
  #typingTimer = null;
  #address;
  #copies;
  #onChange;
  #onArrival;

  /**
   * `address` is the private page's, and `draft` is what the server had when it sent that page.
   * `onChange()` is called when the state changes, and `onArrival(action)` when the server has
   * taken a try, a hand-in or, with no action, an earlier draft.
   */
  constructor({ address, copiesKey, draft, onChange, onArrival }) {
    this.#address = address;
    this.#copies = new Copies(copiesKey, this.#sender);
    this.#base = draft;
    this.#newest = draft;
    this.text = draft.code;
    this.#onChange = onChange;
    this.#onArrival = onArrival;
  }

  /** Whether the server has confirmed the text, and every try and hand-in. */
  get isSaved() {
    return this.#outbox.length === 0 && this.text === this.#base.code;
  }

  /** Why saving does not work just now, if it does not. */
  get problem() {
    return this.text === this.#tooLong?.code ? this.#tooLong.error : this.#delay;
  }

  get revision() {
    return this.#base.revision;
  }

  /** Whether a request with this action has yet to be answered. */
  isWaitingFor(action) {
    return this.#outbox.some((request) => request.action === action);
  }

  /** Takes over what other pages left unconfirmed. The latest text goes into the editor. */
  start() {
    const refusal = this.#copies.refusal();
    if (refusal && refusal.after >= this.#latestVersion) {
      this.refusals[Saver.HAND_IN] = refusal.error;
      this.#refusedAfter = refusal.after;
    } else {
      this.#copies.forgetRefusal();
    }
    const left = this.#copies.left();
    for (const copy of left) {
      this.#takeOver(copy);
    }
    this.save();
    if (this.hasCopy) {
      left.forEach((copy) => this.#copies.remove(copy.key));
    }
  }

  /** Takes the editor's new text, and saves it at the next pause in the typing. */
  type(text) {
    this.text = text;
    this.handedIn = null;
    clearTimeout(this.#typingTimer);
    this.#typingTimer = setTimeout(() => this.save(), Saver.#TYPING_PAUSE_MS);
    this.#changed();
  }

  /** Saves the text now, or as soon as the requests before it have been answered. */
  save() {
    clearTimeout(this.#typingTimer);
    this.#typingTimer = null;
    if (this.#outbox.length === 0 && !this.isSaved && this.text !== this.#tooLong?.code) {
      this.#enqueue("");
    }
    this.#changed();
    this.#sendAll();
  }

  /** Has the text tried or handed in, as it is at this moment. Asking twice does it once. */
  request(action) {
    const last = this.#outbox.at(-1);
    if (last?.action !== action || last.code !== this.text) {
      this.#endRefusal(action);
      this.#enqueue(action);
    }
    this.save();
  }

  /** Puts other code in the editor, and sets aside what was there. */
  open(code) {
    if (code !== this.text) {
      this.aside.push({ code: this.text, reason: "replaced" });
      this.text = code;
      this.handedIn = null;
    }
    this.save();
  }

  /** Ends a conflict in favour of the editor's text, and sets the server's aside. */
  keepMine() {
    this.aside.push({ code: this.conflict.code, reason: "conflict" });
    this.#base = this.conflict;
    this.conflict = null;
    this.save();
  }

  /** Ends a conflict in favour of the server's text, and sets the editor's aside. */
  takeTheirs() {
    if (this.isWaitingFor(Saver.HAND_IN)) {
      this.#refuse(Saver.HAND_IN, "You chose the other text.");
    }
    this.aside.push({ code: this.text, reason: "conflict" });
    this.#outbox = [];
    this.#base = this.conflict;
    this.text = this.conflict.code;
    this.conflict = null;
    this.save();
  }

  /** Drops one of the texts in `aside`, at its author's wish. */
  drop(entry) {
    this.aside = this.aside.filter((each) => each !== entry);
    this.#changed();
  }

  /** Takes news of the server's draft and latest version. News may be late, and out of order. */
  hear(draft, latestVersion) {
    this.#latestVersion = Math.max(this.#latestVersion, latestVersion);
    if (this.refusals[Saver.HAND_IN] && this.#latestVersion > this.#refusedAfter) {
      delete this.refusals[Saver.HAND_IN];
    }
    if (draft.revision <= this.#newest.revision) {
      return;
    }
    this.#newest = draft;
    if (this.conflict) {
      this.#meet(draft);
      this.#sendAll();
    }
    this.#changed();
  }

  #takeOver(copy) {
    this.aside.push(...copy.aside.map(({ code, reason }) => ({ code, reason })));
    if (this.isSaved) {
      this.#base = copy.base;
      this.#outbox = copy.outbox;
      this.text = copy.text;
      return;
    }
    if (![copy.base.code, this.text, this.#newest.code].includes(copy.text)) {
      this.aside.push({ code: copy.text, reason: "unsaved" });
    }
    if (copy.outbox.some((request) => request.action === Saver.HAND_IN)) {
      this.#refuse(Saver.HAND_IN, "A hand-in from another tab was never confirmed. See your versions.");
    }
  }

  #refuse(action, error) {
    this.refusals[action] = error;
    if (action === Saver.HAND_IN) {
      this.#refusedAfter = this.#latestVersion;
      this.#copies.noteRefusal({ error, after: this.#refusedAfter });
    }
  }

  #endRefusal(action) {
    delete this.refusals[action];
    if (action === Saver.HAND_IN) {
      this.#copies.forgetRefusal();
    }
  }

  #enqueue(action) {
    // The server refuses a hand-in if any version later than `after` has come before it.
    const handInsAhead = this.#outbox.filter((request) => request.action === Saver.HAND_IN);
    const after = this.#latestVersion + handInsAhead.length;
    this.#requestsMade += 1;
    this.#outbox.push({ sender: this.#sender, number: this.#requestsMade, code: this.text, action, after });
  }

  /** Follows a newer draft if nothing here is unsaved, brings the copy up to date, and says so. */
  #changed() {
    if (this.isSaved && this.#newest.revision > this.#base.revision) {
      this.#base = this.#newest;
      this.text = this.#newest.code;
    }
    if (this.isSaved && this.aside.length === 0) {
      this.#copies.remove();
      this.hasCopy = true;
    } else {
      const copy = { base: this.#base, text: this.text, outbox: this.#outbox, aside: this.aside };
      this.hasCopy = this.#copies.write(copy);
    }
    this.#onChange();
  }

  /** Sends what waits, until nothing does. A text is set aside before anything is saved over it. */
  async #sendAll() {
    if (this.#isSending) {
      return;
    }
    this.#isSending = true;
    for (;;) {
      const entry = this.aside.find((each) => !each.refusal);
      const request = this.conflict ? undefined : this.#outbox[0];
      if (!entry && !request) {
        break;
      }
      const isAnswered = entry ? await this.#sendAside(entry) : await this.#send(request);
      if (!isAnswered) {
        this.#onChange();
        await new Promise((resolve) => setTimeout(resolve, Saver.#RETRY_MS));
      } else if (this.#typingTimer === null) {
        this.save(); // More may have been typed while the request was on its way.
      } else {
        this.#changed();
      }
    }
    this.#isSending = false;
    this.#delay = "";
    this.#onChange();
  }

  /** Sends the outbox's first request once, and returns whether it got a final answer. */
  async #send(request) {
    const { sender, number, code, action, after } = request;
    const answer = await this.#post("draft", { sender, number, code, do: action, after, revision: this.revision });
    this.#delay = "";
    if (answer.draft) {
      this.#newest = answer.draft;
      this.#meet(answer.draft);
    } else if (answer.revision !== undefined) {
      this.#base = { revision: answer.revision, code };
      this.#conclude(request, answer);
    } else if (answer.status === 413) {
      this.#tooLong = { code, error: answer.error };
      this.#conclude(request, answer);
    } else {
      this.#delay = answer.error;
      return false;
    }
    return true;
  }

  #conclude({ action }, answer) {
    this.#outbox.shift();
    if (!action) {
      return;
    }
    this.#latestVersion = Math.max(this.#latestVersion, answer.version ?? 0);
    if (answer.error) {
      this.#refuse(action, answer.error);
      return;
    }
    if (action === Saver.HAND_IN) {
      this.handedIn = answer.version;
    }
    this.#onArrival(action);
  }

  /** Meets a draft that was saved elsewhere. It is no conflict if this page has that same text. */
  #meet(draft) {
    const known = [this.#base.code, this.text, ...this.#outbox.map((request) => request.code)];
    if (known.includes(draft.code)) {
      this.#base = draft;
      this.conflict = null;
    } else {
      this.conflict = draft;
    }
  }

  /** Sends a text to be kept, and returns whether it got a final answer. */
  async #sendAside(entry) {
    const answer = await this.#post("earlier", { code: entry.code, reason: entry.reason });
    this.#delay = "";
    if (answer.kept) {
      this.drop(entry);
      this.#onArrival();
    } else if (answer.status === 409 || answer.status === 413) {
      entry.refusal = answer.error; // It stays in the browser's copy, and on the page.
    } else {
      this.#delay = answer.error;
      return false;
    }
    return true;
  }

  /** Returns the server's answer with its `status`, or an `error` if none comes in time. */
  async #post(path, fields) {
    const body = new URLSearchParams(fields);
    const bytes = body.toString().length;
    try {
      const response = await fetch(`${this.#address}/${path}`, {
        method: "POST",
        body,
        headers: { Accept: "application/json" },
        // This lets a request outlive its page. Browsers allow that only for small ones.
        keepalive: bytes < 20_000,
        // A long text gets time for a connection that carries 10 kB a second.
        signal: AbortSignal.timeout(Saver.#PATIENCE_MS + Math.round(bytes / 10)),
      });
      return { ...(await response.json()), status: response.status };
    } catch {
      return { error: "The site cannot be reached." };
    }
  }
}
