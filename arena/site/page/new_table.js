"use strict";
// The pages that start a game or a score pad: the house rules, and the pad's rows of players.
(() => {
  const FIRST_ROWS = 4;

  const all = (selector) => [...document.querySelectorAll(`main ${selector}`)];
  const find = (selector) => document.querySelector(`main ${selector}`);
  const ruleSet = () => find("[name=rules]").selectedOptions[0];
  const usualValues = () => JSON.parse(ruleSet().dataset.values);

  function takeValuesOfRuleSet() {
    const usual = usualValues();
    for (const select of all(".house-rules select")) select.value = usual[select.name];
  }

  // The folded house rules list those that depart from the rule set.
  function drawHouseRules() {
    const usual = usualValues();
    const changed = all(".house-rules select").filter((each) => each.value !== usual[each.name]);
    const words = changed.map((select) => {
      return `${select.previousElementSibling.textContent}: ${select.selectedOptions[0].text}`;
    });
    find(".house-rules summary small").textContent = words.join(" · ");
  }

  // There is always one empty row, and the scores show only for a game that has begun.
  function drawRows() {
    const rows = all(".row");
    const lastFilled = rows.findLastIndex((row) => row.querySelector("input").value);
    rows.forEach((row, place) => {
      row.hidden = place >= FIRST_ROWS && place > lastFilled + 1;
    });
    const isJoining = find("[name=joining]").checked;
    for (const part of all(".joining")) part.disabled = !isJoining;
    find(".rows").classList.toggle("names-only", !isJoining);
    find(".rows").classList.toggle("with-busts", "busts" in ruleSet().dataset);
  }

  function draw() {
    drawHouseRules();
    if (find(".rows")) drawRows();
  }

  // The page's entry in the browser's history keeps what is filled in, so that a reload loses nothing.
  function keepFields() {
    const fields = all("form [name]").map(({ value, checked }) => ({ value, checked }));
    history.replaceState({ fields }, "");
  }

  function restoreFields() {
    all("form [name]").forEach((field, place) => Object.assign(field, history.state?.fields[place]));
  }

  document.addEventListener("change", (event) => {
    if (event.target.name === "rules") takeValuesOfRuleSet();
    draw();
    keepFields();
  });
  document.addEventListener("input", draw);
  document.addEventListener("input", keepFields);
  document.addEventListener("refreshed", draw);
  restoreFields();
  draw();
})();
