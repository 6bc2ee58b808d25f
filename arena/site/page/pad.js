"use strict";
// The score pad's keys. The server keeps the score; this only gathers taps into a form.
(() => {
  const find = (selector) => document.querySelector(`main ${selector}`);
  const all = (selector) => [...document.querySelectorAll(`main ${selector}`)];
  const field = (name) => find(`.board [name=${name}]`);
  let way = history.state?.way ?? "points";

  function drawNewPad(form) {
    const rows = all(".row"), filled = rows.findLastIndex((row) => row.querySelector("input").value);
    rows.forEach((row, at) => (row.hidden = at > Math.max(filled + 1, 3)));
    for (const part of all(".joining")) part.disabled = !form.elements.joining.checked;
    find(".rows").classList.toggle("names-only", !form.elements.joining.checked);
    find(".rows").classList.toggle("with-busts", "busts" in form.elements.rules.selectedOptions[0].dataset);
  }

  function draw() {
    if (find(".new-pad")) return drawNewPad(find(".new-pad"));
    if (find(".ways")) for (const part of all("[data-part]")) part.hidden = part.dataset.part !== way;
    for (const button of all("[data-way]")) button.setAttribute("aria-pressed", button.dataset.way === way);
    const bank = find("[value=write].gold:not([data-waits])");
    if (bank) {
      const typed = field("points").value.trim(), points = /^\d+$/.test(typed) ? Number(typed) : typed;
      bank.disabled = !typed;
      bank.textContent = typed ? capitalized(_("bank {points}", { points })) : _("Bank");
      find("[data-ask]")?.toggleAttribute("disabled", !typed);
    }
    all(".slots > i").forEach((slot, at) => {
      const face = find(`[data-face="${field("dice").value[at]}"] .die`);
      slot.replaceChildren(...(face ? [face.cloneNode(true)] : []));
    });
  }

  function ask(isAsking) {
    if (!find(".asking")) return;
    find(".asking").hidden = !isAsking;
    find(".keypad").hidden = isAsking;
    find("[data-ask]").setAttribute("aria-expanded", isAsking);
  }

  document.addEventListener("click", (event) => {
    const button = event.target.closest(".score-pad button[type=button]"), tapped = button?.dataset;
    if (!button) return;
    const input = field(button.closest("[data-part]")?.dataset.part ?? "points"), slots = all(".slots > i").length;
    if (tapped.way) history.replaceState({ way: (way = tapped.way) }, "");
    else if (tapped.key) input.value = (input.value + tapped.key).replace(/^0+/, "").slice(0, 7);
    else if (tapped.face) input.value = (input.value + tapped.face).slice(0, slots);
    else if ("erase" in tapped) input.value = input.value.slice(0, -1);
    ask("ask" in tapped && find(".asking").hidden);
    find(".best")?.remove();
    draw();
    if (tapped.face && input.value.length === slots) find("[value=throw]").click();
  });
  for (const type of ["input", "change", "refreshed"]) document.addEventListener(type, draw);
  draw();
})();
