"use strict";
// Says what the marked dice are worth, and offers only the moves that they allow.
(() => {
  function update() {
    const form = document.querySelector(".board");
    const [throwOn, bank] = ["continue", "bank"].map((action) => form.querySelector(`[value=${action}]`));
    if (!bank) return;
    const faces = [...form.querySelectorAll(":checked")].map((box) => box.dataset.face).join("");
    const keep = JSON.parse(form.dataset.keeps)[faces], total = keep?.total.toLocaleString("en-US");
    throwOn.disabled = !keep;
    bank.disabled = !keep?.may_stop;
    throwOn.textContent = keep ? `Throw ${keep.left} ${keep.left === 1 ? "die" : "dice"}` : "Throw on";
    bank.textContent = bank.disabled ? "Bank" : keep.no_bank ? "Stop for nothing" : `Bank ${total}`;
    bank.className = keep?.no_bank && !bank.disabled ? "quiet" : "gold";
    let status = faces ? "Every kept die must score." : "Tap the dice to keep.";
    if (keep) status = keep.no_bank ? `${keep.no_bank[0].toUpperCase()}${keep.no_bank.slice(1)}.` : `That makes ${total} in this turn.`;
    form.querySelector(".status").textContent = status;
  }

  for (const type of ["change", "refreshed"]) document.addEventListener(type, update);
  update();
})();
