"use strict";
// Says what the marked dice are worth, and offers only the moves that they allow.
(() => {
  function update() {
    const form = document.querySelector(".board"), cup = form?.querySelector("[data-keeps]");
    if (!cup) return;
    const [throwOn, bank] = ["continue", "bank"].map((action) => form.querySelector(`[value=${action}]`));
    const faces = [...cup.querySelectorAll(":checked")].map((box) => box.dataset.face).join("");
    const keep = JSON.parse(cup.dataset.keeps)[faces], points = keep?.total;
    throwOn.disabled = !keep;
    bank.disabled = !keep?.may_stop;
    throwOn.textContent = keep ? capitalized(throwing(keep.left)) : _("Throw on");
    bank.textContent = bank.disabled ? _("Bank") : capitalized(keep.no_bank ? _("stop for nothing") : _("bank {points}", { points }));
    bank.className = keep?.no_bank && !bank.disabled ? "quiet" : "gold";
    let status = faces ? _("Every kept die must score.") : _("Tap the dice to keep.");
    if (keep) status = keep.no_bank ? `${capitalized(keep.no_bank)}.` : _("That makes {points} in this turn.", { points });
    form.querySelector(".status").textContent = status;
  }

  for (const type of ["change", "refreshed"]) document.addEventListener(type, update);
  update();
})();
