"use strict";
// The editor of a private page. Requests go one after another, so each has the latest revision.
(() => {
  const form = document.getElementById("editor"), area = form.elements.code, revision = form.elements.revision;
  const gutter = form.querySelector("pre"), status = document.getElementById("saved"), stale = document.getElementById("stale");
  const problem = form.parentNode.querySelector(".problem"), INDENT = "    ";
  let saved = area.value, queue = Promise.resolve(), timer, poll, isBusy = false, wasWaiting = false;

  function draw() {
    const trial = document.getElementById("trial"), lines = area.value.split("\n").length;
    const isCurrent = area.value === saved && trial.dataset.revision === revision.value;
    const wrong = isCurrent && Number(trial.querySelector("[data-line]")?.dataset.line);
    gutter.replaceChildren(...Array.from({ length: lines }, (_, at) =>
      Object.assign(document.createElement("span"), { textContent: at + 1, className: at + 1 === wrong ? "wrong" : "" })));
    area.rows = Math.max(lines + 1, 14);
    trial.querySelector(".outdated")?.toggleAttribute("hidden", isCurrent);
  }

  const tellIfSaved = () => (status.textContent = area.value === saved && stale.hidden ? "Saved." : "Not saved.");

  async function post(action) {
    const code = area.value;
    if ((!action && code === saved) || !stale.hidden) return tellIfSaved();
    const body = new URLSearchParams({ code, revision: revision.value, do: action ?? "" });
    const options = { method: "POST", body, headers: { Accept: "application/json" }, keepalive: code.length < 6000 };
    const response = await fetch(form.getAttribute("action"), options).catch(() => null);
    const answer = (await response?.json().catch(() => null)) ?? { error: "The site cannot be reached. Your draft is saved when it is back." };
    stale.hidden = response?.status !== 409;
    problem.textContent = answer.error ?? "";
    problem.hidden = !answer.error;
    if (answer.revision) [saved, revision.value] = [code, answer.revision];
    tellIfSaved();
    if (!response || response.status >= 500 || (answer.error && action)) saveSoon(3000, true);
    if (!action || answer.error) return draw();
    await site.refresh();
    document.getElementById(action === "try" ? "trial" : "versions").scrollIntoView({ block: "nearest", behavior: "smooth" });
  }

  const send = (action) => (queue = queue.then(() => post(action)).catch(() => {}));

  // A refusal stays on the screen while the draft is saved behind it.
  function saveSoon(delay, keepsProblem) {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const said = keepsProblem && !problem.textContent.includes("cannot be reached") && problem.textContent;
      await send();
      if (said && problem.hidden) [problem.textContent, problem.hidden] = [said, false];
    }, delay);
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
    else if (event.key === "s" && (event.ctrlKey || event.metaKey)) send();
    else if (event.key === "Tab") shift(event.shiftKey);
    else if (event.key === "Backspace" && from === to && /^ +$/.test(line)) replace(from - (line.length % 4 || 4), to, "");
    else return;
    event.preventDefault();
  });
  area.addEventListener("input", () => {
    status.textContent = "Saving…";
    draw();
    saveSoon(600);
  });
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (isBusy) return;
    isBusy = true;
    await send(event.submitter?.value);
    isBusy = false;
  });
  document.addEventListener("visibilitychange", () => document.hidden && send());
  addEventListener("pagehide", () => post());
  addEventListener("beforeunload", (event) => area.value !== saved && !problem.hidden && stale.hidden && event.preventDefault());
  stale.addEventListener("click", () => location.reload());
  document.addEventListener("click", (event) => {
    const line = Number(event.target.dataset?.line);
    if (!line) return;
    const lines = area.value.split("\n"), start = lines.slice(0, line - 1).reduce((sum, each) => sum + each.length + 1, 0);
    area.focus();
    area.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
    gutter.children[line - 1]?.scrollIntoView({ block: "center" });
  });

  document.addEventListener("click", async (event) => {
    const address = event.target.dataset?.code, response = address && (await fetch(address).catch(() => null));
    if (!response?.ok) return address && location.reload();
    const { code } = await response.json();
    if (code !== area.value && !confirm("Replace your draft with this version’s code?")) return;
    area.focus();
    replace(0, area.value.length, code);
    form.scrollIntoView();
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
    for (const control of document.querySelectorAll("main form button, #remember")) control.disabled = true;
  });
})();
