"use strict";
// The editor of a private page. Saving its text is the work of saving.js.
(() => {
  const form = document.getElementById("editor"), area = form.elements.code, revision = form.elements.revision;
  const gutter = form.querySelector("pre"), INDENT = "    ";
  let poll, wasWaiting = false;

  function draw() {
    const trial = document.getElementById("trial"), lines = area.value.split("\n").length;
    const isCurrent = saver.isSaved && trial.dataset.revision === revision.value;
    const wrong = isCurrent && Number(trial.querySelector("[data-line]")?.dataset.line);
    gutter.replaceChildren(...Array.from({ length: lines }, (_, at) =>
      Object.assign(document.createElement("span"), { textContent: at + 1, className: at + 1 === wrong ? "wrong" : "" })));
    area.rows = Math.max(lines + 1, 14);
    trial.querySelector(".outdated")?.toggleAttribute("hidden", isCurrent);
  }

  // As typed text, so that Undo works.
  function replace(start, end, text) {
    area.setSelectionRange(start, end);
    if (document.execCommand(text ? "insertText" : "delete", false, text)) return;
    area.setRangeText(text, start, end, "end");
    area.dispatchEvent(new Event("input"));
  }

  function shift(isBack) {
    const { selectionStart: from, selectionEnd: to, value } = area, start = from && value.lastIndexOf("\n", from - 1) + 1;
    if (from === to && !isBack) return replace(from, to, INDENT.slice((from - start) % INDENT.length));
    const end = from === to ? `${value}\n`.indexOf("\n", to) : to, old = value.slice(start, end);
    const text = isBack ? old.replace(/^( {1,4}|\t)/gm, "") : old.replace(/^(?=.)/gm, INDENT);
    if (text === old) return;
    replace(start, end, text);
    const caret = Math.max(start, from + text.length - old.length);
    area.setSelectionRange(from === to ? caret : start, from === to ? caret : start + text.length);
  }

  const lineSoFar = () => area.value.slice(0, area.selectionStart).split("\n").pop();
  area.addEventListener("beforeinput", (event) => {
    const line = lineSoFar(), { selectionStart: from, selectionEnd: to } = area;
    if (event.inputType === "insertLineBreak" && /^\s|:\s*$/.test(line)) {
      event.preventDefault();
      const indent = line.match(/^\s*/)[0], isBlock = /^[^#]*:\s*(#.*)?$/.test(line);
      const text = `\n${isBlock ? indent + INDENT : /^\s*return\b[^(]*(\(.*\))?\s*$/.test(line) ? indent.slice(INDENT.length) : indent}`;
      queueMicrotask(() => replace(from, to, text));
    }
  });
  area.addEventListener("keydown", (event) => {
    const line = lineSoFar(), { selectionStart: from, selectionEnd: to } = area;
    if (event.key === "Escape") form.querySelector("button").focus();
    else if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.querySelector("[value=try]").click();
    else if (event.key === "s" && (event.ctrlKey || event.metaKey)) saver.save();
    else if (event.key === "Tab") shift(event.shiftKey);
    else if (event.key === "Backspace" && from === to && /^ +$/.test(line)) replace(from - (line.length % 4 || 4), to, "");
    else return;
    event.preventDefault();
  });
  document.addEventListener("draft shown", draw);
  document.addEventListener("click", (event) => {
    const line = Number(event.target.dataset?.line);
    if (!line) return;
    const lines = area.value.split("\n"), start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    area.focus();
    area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    gutter.children[line - 1]?.scrollIntoView({ block: "center" });
  });

  function followTrial() {
    draw();
    clearTimeout(poll);
    const address = document.getElementById("trial").dataset.waiting;
    if (wasWaiting && !address && document.activeElement !== area) document.getElementById("trial").scrollIntoView({ block: "nearest", behavior: "smooth" });
    wasWaiting = Boolean(address);
    if (address) poll = setTimeout(() => site.refresh(address).then(followTrial), 400);
  }
  document.addEventListener("refreshed", followTrial);
  followTrial();

  const remember = document.getElementById("remember");
  document.getElementById("remembering").hidden = !me.canRemember;
  remember.checked = me.secret() === remember.dataset.secret;
  remember.addEventListener("change", () => me.remember(remember.checked ? remember.dataset.secret : null));
  document.addEventListener("gone", (event) => {
    Object.assign(document.getElementById("gone"), { textContent: event.detail, hidden: false });
    if (remember.checked) me.remember(null);
    for (const control of document.querySelectorAll("main form[method=post] button, #remember")) control.disabled = true;
  });
})();
