"use strict";
// Entering a throw by tapping its faces, and changing the number of opponents.
(() => {
  const form = document.querySelector(".adviser"), dice = form.elements.dice;
  const opponents = () => [...form.querySelectorAll(".opponent")];
  let isAnswered = dice.value !== "";

  function count() {
    form.querySelector("[data-do=add]").disabled = opponents().length >= form.dataset.mostOpponents;
    form.querySelector("[data-do=remove]").disabled = opponents().length <= 1;
  }

  const actions = {
    add() {
      const last = opponents().at(-1), copy = last.cloneNode(true);
      copy.querySelector("span").textContent = `Opponent ${opponents().length + 1}`;
      for (const input of copy.querySelectorAll("input")) input.value = "";
      last.after(copy);
    },
    remove: () => opponents().at(-1).remove(),
    clear: () => (dice.value = ""),
  };

  form.addEventListener("click", (event) => {
    const { face, do: action } = event.target.closest("button")?.dataset ?? {};
    if (face) {
      // After an answer, the first tap begins a new throw.
      const faces = isAnswered ? [] : dice.value.match(/\d/g) ?? [];
      dice.value = [...faces, face].slice(0, form.dataset.cup).join(" ");
      isAnswered = false;
    }
    actions[action]?.();
    count();
  });
  dice.addEventListener("input", () => (isAnswered = false));
  for (const part of form.querySelectorAll("[hidden]")) part.hidden = false;
  count();
})();
