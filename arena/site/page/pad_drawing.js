"use strict";
/* global _, capitalized, isWholeTurn */
/* exported PadDrawing */
// Draws onto the server's page what the server does not know yet: the draft, and the waiting taps.

class PadDrawing {
  /** Whether turns are entered as "points" or as "dice". */
  way = "points";
  /** A selector for the buttons that ignore taps just now, since one would be half a double tap. */
  resting = null;

  constructor(memory, queue) {
    this.memory = memory;
    this.queue = queue;
  }

  find(selector) {
    return document.querySelector(`main ${selector}`);
  }

  all(selector) {
    return [...document.querySelectorAll(`main ${selector}`)];
  }

  get step() {
    return Number(this.find("[name=step]").value);
  }

  /** Whether taps have been made that the page does not show yet. */
  get isBehind() {
    return this.queue.nextStep > this.step;
  }

  /** The draft's key for what the keypad types. */
  get typing() {
    return this.memory.draft.correcting === null ? "points" : "correction";
  }

  /** The taps that the page does not show yet, if all are whole turns. Otherwise it is null. */
  get turnsAhead() {
    const ahead = this.memory.taps.filter((tap) => tap.step >= this.step);
    const isComplete = this.step + ahead.length === this.queue.nextStep;
    return isComplete && ahead.every(isWholeTurn) ? ahead : null;
  }

  /** The box of the player whose turn comes so many turns from the page's, if the game goes on. */
  playerAfter(turns) {
    const seat = this.find(".score-pad")?.dataset.seat;
    const players = this.all(".players > div");
    return seat ? players[(Number(seat) + turns) % players.length] : null;
  }

  nameAfter(turns) {
    return this.playerAfter(turns)?.querySelector("span").textContent;
  }

  /** What the draft calls a field of "Correct names and scores". The radio buttons are one field. */
  keyOf(field) {
    if (field.type === "radio") return field.name;
    return `${field.name} ${this.all(".row").indexOf(field.closest(".row"))}`;
  }

  draw() {
    this.#drawNotices();
    if (this.find(".names")) {
      this.#drawEditedFields();
      this.find("[value=set]").disabled = this.memory.taps.length > 0;
      return;
    }
    this.#drawWay();
    this.#drawPoints();
    this.#drawDice();
    this.#drawWhoIsNext();
    this.#drawUndo();
    this.#drawWhatMustWait();
  }

  #drawNotices() {
    const { stop, failures, isRetyping } = this.queue;
    const waiting = this.memory.taps.filter((tap) => tap.fields);
    const taps = waiting.map((tap) => tap.words).join(" · ");

    const sending = this.find(".sending");
    const isOffline = failures > 1 && Boolean(waiting.length || this.queue.wantedLook);
    const told = [];
    if (isOffline) told.push(_("No answer yet. Trying again."));
    if (waiting.length) told.push(_("To be written: {taps}", { taps }));
    sending.textContent = told.join(" ");
    sending.hidden = !told.length || Boolean(stop);

    this.find(".question")?.toggleAttribute("hidden", stop?.reason !== "question" || isRetyping);

    const isUnwritten = Boolean(stop) && stop.reason !== "question";
    this.find(".unwritten").hidden = !isUnwritten;
    if (!isUnwritten) return;
    const name = this.nameAfter(0);
    const anyway = this.find("[data-answer=anyway]");
    this.find(".problem").hidden = true;
    this.find(".unwritten p").textContent = `${stop.message} ${_("Not written: {taps}", { taps })}`;
    anyway.hidden = !(name && stop.reason === "changed" && waiting.every(isWholeTurn));
    this.find("[data-answer=again]").hidden = stop.reason !== "failed";
    anyway.textContent = _("Write it for {name}", { name });
  }

  #drawEditedFields() {
    const { edited } = this.memory.draft;
    for (const field of this.all(".row :is(input, select)")) {
      const typed = edited?.[this.keyOf(field)];
      if (typed === undefined) continue;
      if (field.type === "radio") {
        field.checked = field.value === typed;
      } else if (field.value !== typed) {
        field.value = typed;
      }
    }
  }

  #drawWay() {
    if (!this.find("[data-way]")) return;
    const needsKeypad = this.queue.isRetyping || this.typing === "correction";
    const way = needsKeypad ? "points" : this.way;
    for (const part of this.all("[data-part]")) part.hidden = part.dataset.part !== way;
    for (const button of this.all("[data-way]")) {
      button.setAttribute("aria-pressed", button.dataset.way === way);
      button.disabled = needsKeypad;
    }
  }

  #drawPoints() {
    const field = this.find("[name=points]");
    if (!field) return;
    const typed = this.memory.draft[this.typing];
    if (field.value !== typed) field.value = typed;
    const bank = this.find("[value=write]");
    bank.disabled = !typed;
    bank.textContent = typed ? capitalized(_("bank {points}", { points: Number(typed) })) : _("Bank");
    this.find("[data-ask]")?.toggleAttribute("disabled", !typed);
    // Until points are typed, the question about an offer has the place of "Stop?".
    const askAboutOffer = this.find("[data-part=points] [value=offer]");
    if (!askAboutOffer) return;
    askAboutOffer.hidden = Boolean(typed);
    this.find("[data-ask]").hidden = !typed;
  }

  #drawDice() {
    const { dice, kept } = this.memory.draft;
    this.all(".slots > i").forEach((slot, place) => {
      const die = this.find(`button[data-face="${dice[place]}"] .die`);
      slot.replaceChildren(...(die ? [die.cloneNode(true)] : []));
    });
    if (kept?.step === this.step) {
      for (const box of this.all("[name=keep]")) box.checked = kept.places.includes(box.value);
    }
    document.dispatchEvent(new Event("refreshed")); // board.js says what the marked dice are worth.
  }

  // The mark moves on at the tap, so that nobody taps again for want of an answer.
  #drawWhoIsNext() {
    if (this.find("input[name=turn]") || !this.playerAfter(0)) return;
    const isHeldUp = this.queue.stop || this.queue.isRetyping;
    const turns = this.turnsAhead?.length;
    const next = this.playerAfter(isHeldUp ? 0 : (turns ?? 0));
    for (const player of this.all(".players > div")) player.classList.toggle("to-move", player === next);
    const name = this.nameAfter(this.queue.isRetyping ? 0 : turns);
    const whose = this.find(".whose");
    if (whose) whose.textContent = name ? _("{name}’s points", { name }) : _("The turn’s points");
  }

  // Undo can be pressed only while it can say what it will undo.
  #drawUndo() {
    const undo = this.find("[value=undo]");
    const ahead = this.turnsAhead;
    let what = this.isBehind ? "" : undo.dataset.what;
    if (ahead?.length && this.playerAfter(0)) {
      const name = this.nameAfter(ahead.length - 1);
      const points = Number(new URLSearchParams(ahead.at(-1).fields).get("points"));
      what = points ? _("{name}’s {points}", { name, points }) : _("{name}’s bust", { name });
    }
    undo.querySelector("small").textContent = what;
    undo.disabled = !what || Boolean(this.queue.stop) || this.typing === "correction";
  }

  // These buttons mean something only on a page that is up to date.
  #drawWhatMustWait() {
    const disable = (selector) => this.all(selector).forEach((each) => (each.disabled = true));
    const cannotForesee = this.turnsAhead === null;
    const isHeldUp = Boolean(this.queue.stop) || this.queue.isRetyping;
    if (this.isBehind) disable(":is([value=bank], [value=continue])");
    for (const button of this.all(":is(.offering button, [value=offer])")) {
      button.disabled = this.isBehind || isHeldUp;
    }
    if (this.typing !== "correction") disable("[value=forgotten]");
    for (const box of this.all("[name=keep]")) box.disabled = this.isBehind;
    for (const bust of this.all("[data-part=dice] [value=bust]")) bust.disabled = cannotForesee;
    this.find(".paper")?.toggleAttribute("inert", cannotForesee || isHeldUp);
    for (const button of this.all(":is([value=chances], [value=scores], [name=left])")) {
      button.disabled = isHeldUp;
    }
    for (const button of this.all("button")) {
      button.classList.toggle("waits", Boolean(this.resting) && button.matches(this.resting));
    }
  }
}
