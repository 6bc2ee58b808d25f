"use strict";
// While the page says that its house rules are being worked out, this asks the site whether they
// are. It then asks again for what was wanted, by pressing its button or by reloading the page.
(() => {
  const PAUSE_MS = 1000;
  const TIME_LIMIT_MS = 10_000;

  async function stateOf(note) {
    try {
      const signal = AbortSignal.timeout(TIME_LIMIT_MS);
      const response = await fetch(note.dataset.solving, { signal });
      return await response.json();
    } catch {
      return { solved: false }; // The next round tries again.
    }
  }

  async function check(note) {
    const { solved, problem } = await stateOf(note);
    if (!note.isConnected || !(solved || problem)) return;
    delete note.dataset.solving;
    if (problem) {
      note.textContent = problem;
    } else if (note.dataset.then) {
      document.querySelector(`main ${note.dataset.then}`)?.click();
    } else {
      location.reload();
    }
  }

  async function keepChecking() {
    const note = document.querySelector("[data-solving]");
    if (note) await check(note);
    setTimeout(keepChecking, PAUSE_MS);
  }

  setTimeout(keepChecking, PAUSE_MS);
})();
