"use strict";
// Sends forms and refreshes live parts without reloading. Only the server's own markup is put in.
(() => {
  const parse = (text) => new DOMParser().parseFromString(text, "text/html");
  let sent = 0, lastText = null;

  function prepare() {
    for (const time of document.querySelectorAll("time")) {
      time.textContent = new Date(time.dateTime).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
    }
    document.dispatchEvent(new Event("refreshed"));
  }

  function complain(text) {
    const box = document.querySelector(".problem");
    if (!box) return alert(text);
    box.textContent = text;
    box.hidden = false;
  }

  async function send(form, body) {
    const most = Number(form.dataset.mostMb ?? Infinity);
    const size = [...body.values()].reduce((sum, each) => sum + (each.size ?? 0), 0);
    if (size > most * 1e6) return complain(`An upload can be at most ${most} MB.`);
    const here = location.origin + location.pathname;
    const response = await fetch(form.getAttribute("action") ?? here, {
      method: "POST",
      body: form.dataset.mostMb ? body : new URLSearchParams(body),
    });
    const text = await response.text(), page = parse(text);
    if (response.ok && (response.url !== here || page.getElementById("games-data"))) {
      return response.url === here ? location.reload() : location.assign(response.url);
    }
    if (!response.ok && !page.querySelector("main form")) {
      return complain(page.querySelector(".problem")?.textContent ?? `The site answered ${response.status}.`);
    }
    sent += 1;
    lastText = null;
    const hadFocus = form.contains(document.activeElement);
    document.querySelector("main").replaceWith(page.querySelector("main"));
    prepare();
    if (hadFocus) document.querySelector("main form :is(button, input:not([type=hidden])):enabled")?.focus({ preventScroll: true });
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target, body = new FormData(form);
    if (form.getAttribute("method") !== "post") return;
    event.preventDefault();
    if (form.ariaBusy) return;
    if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
    form.ariaBusy = "true";
    await send(form, body).catch(() => complain("The site cannot be reached. Try again."));
    form.ariaBusy = null;
  });

  const shownAs = new Map();
  async function refresh() {
    const before = sent, response = await fetch(location.pathname), text = await response.text();
    if (!response.ok || text === lastText || before !== sent) return;
    lastText = text;
    for (const part of parse(text).querySelectorAll("[data-live]")) {
      const old = document.getElementById(part.id);
      if (shownAs.get(part.id) === part.innerHTML) continue;
      shownAs.set(part.id, part.innerHTML);
      for (const details of part.querySelectorAll("details[id]")) {
        details.open = document.getElementById(details.id)?.open ?? details.open;
      }
      old.replaceWith(part);
    }
    prepare();
  }

  async function keepFresh(seconds) {
    for (const part of document.querySelectorAll("[data-live]")) shownAs.set(part.id, part.innerHTML);
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
      if (!document.hidden) await refresh().catch(() => {}); // The site may be restarting.
    }
  }

  const seconds = Number(document.querySelector("main").dataset.refresh);
  if (seconds) keepFresh(seconds);
  prepare();
})();
