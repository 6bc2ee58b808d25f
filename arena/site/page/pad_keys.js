"use strict";
/* global _, actionOf, inFigures, PadDrawing, PadMemory, TapQueue */
// What the score pad's keys do. The server keeps the score. pad_taps.js takes the taps there, and
// pad_drawing.js shows them meanwhile.
(() => {
  const STEP = 50;
  const MOST_DIGITS = 6;
  const DOUBLE_TAP_MS = 450;
  const LONGEST_PRESS_MS = 1000;

  const memory = new PadMemory(location.pathname);
  const queue = new TapQueue(location.pathname, memory, {
    step: () => page.step,
    draw: () => page.draw(),
    untouched,
    show,
  });
  const page = new PadDrawing(memory, queue);
  let restTimer = null;
  let press = Promise.resolve();
  let endPress = () => {};

  // Typing

  function type(points) {
    const digits = points.replace(/\D/g, "").replace(/^0+/, "").slice(0, MOST_DIGITS);
    memory.changeDraft({ [page.typing]: digits });
    if (!queue.stop) page.resting = null;
    // What "Stop?" has answered, or is about to, was for other points.
    if (new URLSearchParams(queue.wantedLook?.fields ?? []).has("left")) queue.cancelLook();
    for (const old of page.all(":is(.best, .solving[data-then*=left])")) old.style.visibility = "hidden";
    delete page.find(".solving[data-then*=left]")?.dataset.solving;
  }

  function throwIfComplete() {
    const { dice } = memory.draft;
    const wanted = page.all(".slots > i").length;
    if (page.isBehind || !wanted || dice.length < wanted) return;
    const thrown = dice.slice(0, wanted);
    memory.changeDraft({ dice: dice.slice(wanted), points: "" });
    queue.add([["action", "throw"], ["dice", thrown]], [...thrown].join(" "));
  }

  function askForDiceLeft(isAsking) {
    if (!page.find(".asking")) return;
    page.find(".asking").hidden = !isAsking;
    page.find(".keypad").hidden = isAsking;
    page.find("[data-ask]").setAttribute("aria-expanded", isAsking);
  }

  function pressKey(button) {
    const { way, key, face, erase, answer, ask } = button.dataset;
    const draft = memory.draft;
    if (way) {
      page.way = way;
      history.replaceState({ way }, "");
    } else if (key) {
      type(draft[page.typing] + key);
    } else if (face) {
      memory.changeDraft({ dice: draft.dice + face });
      throwIfComplete();
    } else if (erase !== undefined && button.closest("[data-part=dice]")) {
      memory.changeDraft({ dice: draft.dice.slice(0, -1) });
    } else if (erase !== undefined) {
      type(draft[page.typing].slice(0, -1));
    } else if (answer) {
      answerNotice(answer);
    }
    askForDiceLeft(ask !== undefined && page.find(".asking").hidden);
  }

  function answerNotice(answer) {
    if (!queue.stop) return;
    if (answer === "yes") queue.confirm();
    if (answer === "no") queue.retype();
    if (answer === "anyway") queue.writeAnyway();
    if (answer === "again") queue.tryAgain();
    if (answer === "drop") queue.dropAll();
    showWhatIsBeingCorrected();
    const placeOfKeys = topOfKeys();
    page.draw();
    keepKeysAt(placeOfKeys);
  }

  // The buttons that go to the server

  function enterTurn(action, words) {
    const { correcting } = memory.draft;
    const points = memory.draft[page.typing];
    const fields = [["action", action]];
    if (action === "write") {
      // The server would refuse it too, but by then the next turn may be half typed.
      if (Number(points) % STEP) {
        const told = { typed: points, step: STEP };
        return complain(_("{typed} cannot be right: points come in steps of {step}.", told));
      }
      fields.push(["points", points]);
      words = inFigures(Number(points));
    }
    if (correcting === null) {
      memory.changeDraft({ points: "", dice: "" });
    } else {
      fields.push(["turn", correcting]);
      memory.changeDraft({ correcting: null, correction: "" });
      // The second half of a double tap would be a new turn.
      if (action === "bust") rest("[value=bust]");
    }
    if (queue.isRetyping) {
      queue.finishRetyping(fields, words);
    } else {
      queue.add(fields, words);
    }
  }

  function cancel() {
    memory.changeDraft({ correcting: null, correction: "", edited: null });
    if (queue.isRetyping) queue.finishRetyping(null);
    queue.look();
  }

  function submit(form, button) {
    const { name, value } = button;
    const words = button.textContent.trim();
    const pair = [name, value];
    const typed = [...new FormData(form)].filter(([field]) => field !== "step");
    if (name === "turn") {
      memory.changeDraft({ correcting: value, correction: "" });
      queue.look([pair]);
    } else if (name === "left") {
      queue.look([pair, ["points", memory.draft.points]]);
    } else if (["write", "bust", "forgotten"].includes(value)) {
      enterTurn(value, words);
    } else if (value === "undo") {
      queue.add([pair], words);
      rest("[value=undo]");
    } else if (value === "set") {
      queue.add([pair, ...typed], page.find("h2").textContent, page.step);
    } else if (value === "bank" || value === "continue") {
      memory.changeDraft({ kept: null });
      queue.add([pair, ...typed], words, page.step);
      rest("[value=bust], .offering button"); // One is about to take this button's place.
    } else if (name === "taken" || value === "take" || value === "decline") {
      queue.add(name === "taken" ? [["action", "take"], pair] : [pair], words, page.step);
      rest("[value=bust], [data-part=dice] [data-face]");
    } else if (value === "cancel") {
      cancel();
    } else {
      memory.changeDraft({ correcting: null, correction: "" });
      if (value === "advise") memory.changeDraft({ kept: null }); // The answer marks the best dice.
      queue.look([pair]);
    }
  }

  /** Has these buttons ignore taps for as long as a double tap takes. */
  function rest(selector) {
    page.resting = selector;
    clearTimeout(restTimer);
    restTimer = setTimeout(() => {
      page.resting = null;
      page.draw();
    }, DOUBLE_TAP_MS);
  }

  function complain(message) {
    const problem = page.find(".problem");
    problem.textContent = message;
    problem.hidden = !message;
    problem.scrollIntoView({ block: "nearest" });
  }

  // The server's answers

  /** Waits until no finger is down. A key that is replaced while it is pressed gets no click. */
  function untouched() {
    return press;
  }

  function show({ status, main, step, message }, { tap, look }) {
    if (!main) return complain(message);
    if (look?.onlyIfChanged && (step === page.step || page.find(".names"))) return;
    if (look && status !== 200) memory.changeDraft({ correcting: null });
    const placeOfKeys = topOfKeys();
    replaceMain(main);
    // Dice that were tapped beyond a throw belong to no throw, if some must first be kept, or if an
    // offer must first be answered.
    if (page.find(":is([name=keep], .offering)") && tap) memory.changeDraft({ dice: "" });
    // Another button may now be where the last one was.
    if (queue.stop) rest("[data-answer]");
    if (tap && actionOf(tap) === "set" && status === 200) memory.changeDraft({ edited: null });
    throwIfComplete();
    showWhatIsBeingCorrected();
    page.draw();
    if (look && !look.onlyIfChanged) {
      page.find(".board")?.scrollIntoView({ block: "nearest" });
    } else {
      keepKeysAt(placeOfKeys);
    }
    page.find(".notices > :not([hidden])")?.scrollIntoView({ block: "nearest" });
  }

  function topOfKeys() {
    return page.find("[data-part]:not([hidden]) .display")?.getBoundingClientRect().top;
  }

  // The text above the keys may have grown or shrunk, while a finger is on its way to one of them.
  function keepKeysAt(top) {
    if (!top || !topOfKeys()) return;
    page.find(".head").style.marginTop = "";
    scrollBy(0, topOfKeys() - top);
    page.find(".head").style.marginTop = `${Math.max(top - topOfKeys(), 0)}px`;
  }

  function replaceMain(main) {
    const old = document.querySelector("main");
    const hadFocus = old.contains(document.activeElement);
    const wasAsking = page.find(".asking")?.hidden === false;
    old.replaceWith(main);
    askForDiceLeft(wasAsking && !page.find(":is(.best, .solving)"));
    if (hadFocus) page.find(":is([name=points], [name=keep], [name=name])")?.focus({ preventScroll: true });
  }

  // The draft says what is being corrected, and the page follows it.
  function showWhatIsBeingCorrected() {
    if (queue.stop || queue.wantedLook || page.find(".names")) return;
    const { correcting, edited } = memory.draft;
    const shown = page.find("input[name=turn]")?.value ?? null;
    if (edited && !memory.taps.length) {
      queue.look([["action", "scores"]]);
    } else if (correcting !== shown) {
      queue.look(correcting === null ? null : [["turn", correcting]]);
    }
  }

  /** Catches up with what another tab or another phone has done. */
  function catchUp() {
    if (document.hidden || page.find(".names")) return;
    showWhatIsBeingCorrected();
    queue.look(null, { onlyIfChanged: true });
    page.draw();
  }

  // Events

  /** Does what a press of this button asks, unless it is the second half of a double tap. */
  function onPress(button, act) {
    if (button.classList.contains("waits")) return;
    if (!queue.stop) page.resting = null;
    complain("");
    act();
    page.draw();
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest("main button[type=button]");
    if (button) onPress(button, () => pressKey(button));
  });

  document.addEventListener("submit", (event) => {
    event.preventDefault();
    const button = event.submitter;
    if (button) onPress(button, () => submit(event.target, button));
  });

  // Enter would press the form's first button, which need not be Bank.
  document.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.target.name !== "points") return;
    event.preventDefault();
    page.find("[value=write]").click();
  });

  document.addEventListener("input", (event) => {
    if (event.target.name === "points") type(event.target.value);
    if (event.target.name === "keep") {
      const places = page.all("[name=keep]:checked").map((box) => box.value);
      memory.changeDraft({ kept: { step: page.step, places } });
    }
    if (event.target.closest(".names")) {
      const edited = { ...memory.draft.edited, [page.keyOf(event.target)]: event.target.value };
      memory.changeDraft({ edited });
    }
    page.draw();
  });

  document.addEventListener("pointerdown", () => {
    endPress();
    press = new Promise((resolve) => {
      endPress = resolve;
      setTimeout(resolve, LONGEST_PRESS_MS);
    });
  });
  for (const ending of ["click", "pointercancel"]) {
    document.addEventListener(ending, () => setTimeout(endPress));
  }

  addEventListener("storage", (event) => {
    if (!event.key?.startsWith(memory.prefix)) return;
    const isTapDone = memory.isTapKey(event.key) && event.newValue === null;
    if (isTapDone) catchUp();
    else if (!document.hidden && !memory.taps.length) showWhatIsBeingCorrected();
    page.draw();
  });
  document.addEventListener("visibilitychange", catchUp);

  page.way = memory.draft.dice ? "dice" : (history.state?.way ?? "points");
  throwIfComplete();
  showWhatIsBeingCorrected();
  if (page.isBehind) catchUp();
  queue.work();
  page.draw();
})();
