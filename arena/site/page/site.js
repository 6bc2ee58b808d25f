"use strict";
// Sends forms and refreshes live parts without reloading. Only the server's own markup is put in.
const site = (() => {
  const parse = (text) => new DOMParser().parseFromString(text, "text/html");
  let sent = 0, lastText = null;

  function prepare() {
    for (const time of document.querySelectorAll("time")) {
      time.textContent = new Date(time.dateTime).toLocaleString(document.documentElement.lang === "en" ? undefined : document.documentElement.lang, { dateStyle: "medium", timeStyle: "short" });
    }
    document.dispatchEvent(new Event("refreshed"));
  }

  function complain(text, form) {
    const box = form.closest("section")?.querySelector(".problem") ?? document.querySelector(".problem");
    if (!box) return alert(text);
    box.textContent = text;
    box.hidden = !text;
    box.scrollIntoView({ block: "nearest" });
  }

  async function send(form, body) {
    const most = Number(form.dataset.mostMb ?? Infinity);
    const size = [...body.values()].reduce((sum, each) => sum + (each.size ?? 0), 0);
    if (size > most * 1e6) return complain(`An upload can be at most ${most} MB.`, form);
    const here = location.origin + location.pathname;
    const response = await fetch(form.getAttribute("action") ?? here, {
      method: "POST",
      body: form.dataset.mostMb ? body : new URLSearchParams(body),
    });
    const text = await response.text(), page = parse(text);
    if (response.ok && (response.url !== here || page.getElementById("games-data"))) {
      return response.url === location.href ? location.reload() : location.assign(response.url);
    }
    // A page with an editor is only patched, since its draft may have changed meanwhile.
    const isPatched = document.getElementById("editor");
    if (!response.ok && (isPatched || !page.querySelector("main form"))) {
      return complain(page.querySelector(".problem:not([hidden])")?.textContent ?? _("The site answered {status}.", { status: response.status }), form);
    }
    sent += 1;
    lastText = null;
    if (isPatched) {
      form.reset();
      complain("", form);
      patch(page);
      return document.getElementById("versions").scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
    const hadFocus = form.contains(document.activeElement);
    document.querySelector("main").replaceWith(page.querySelector("main"));
    prepare();
    if (hadFocus) (document.querySelector("main [data-first]") ?? document.querySelector("main form :is(button, input:not([type=hidden])):enabled"))?.focus({ preventScroll: true });
    document.querySelector("main .board")?.scrollIntoView({ block: "nearest" });
    document.querySelector("main .problem:not([hidden])")?.scrollIntoView({ block: "nearest" });
    // The second half of a double tap must not press what has taken the first button's place.
    for (const button of document.querySelectorAll("[data-waits]")) {
      button.classList.add("waits");
      setTimeout(() => button.classList.remove("waits"), 450);
    }
  }

  document.addEventListener("submit", async (event) => {
    const form = event.target, body = new FormData(form);
    if (form.getAttribute("method") !== "post" || "own" in form.dataset) return;
    event.preventDefault();
    if (form.ariaBusy) return;
    if (event.submitter?.name) body.set(event.submitter.name, event.submitter.value);
    form.ariaBusy = "true";
    await send(form, body).catch(() => complain(_("The site cannot be reached. Try again."), form));
    form.ariaBusy = null;
  });

  const shownAs = new Map();
  const CONTROLS = "a, button, summary, input, select, [tabindex]";
  const nameOf = (control) => [control.tagName, control.getAttribute("href") ?? control.parentNode.id, control.value].join();

  // What has the focus, is open or is scrolled stays so.
  function patch(page) {
    for (const part of page.querySelectorAll("[data-live]")) {
      const old = document.getElementById(part.id);
      if (!old || shownAs.get(part.id) === part.outerHTML) continue;
      shownAs.set(part.id, part.outerHTML);
      for (const details of part.querySelectorAll("details[id]")) {
        details.open = document.getElementById(details.id)?.open ?? details.open;
      }
      const focused = old.contains(document.activeElement) && nameOf(document.activeElement);
      const places = [...old.querySelectorAll(".scroll, .log")].map((box) => [box.scrollLeft, box.scrollTop]);
      old.replaceWith(part);
      part.querySelectorAll(".scroll, .log").forEach((box, at) => places[at] && box.scrollTo(...places[at]));
      if (focused) [...part.querySelectorAll(CONTROLS)].find((each) => nameOf(each) === focused)?.focus({ preventScroll: true });
    }
    prepare();
  }

  // Of two answers that cross, the one that was asked for last counts. The site may be restarting.
  async function refresh(address = location.pathname) {
    const number = (sent += 1), response = await fetch(address, { signal: AbortSignal.timeout(10_000) }).catch(() => null), text = await response?.text().catch(() => null);
    if (response?.status === 404) {
      document.dispatchEvent(new CustomEvent("gone", { detail: parse(text).querySelector(".problem")?.textContent }));
    }
    if (!response?.ok || !text || text === lastText || number !== sent) return;
    lastText = text;
    patch(parse(text));
  }

  async function keepFresh(seconds) {
    for (const part of document.querySelectorAll("[data-live]")) shownAs.set(part.id, part.outerHTML);
    for (;;) {
      await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
      if (!document.hidden) await refresh();
    }
  }

  const seconds = Number(document.querySelector("main").dataset.refresh);
  if (seconds) keepFresh(seconds);
  prepare();
  return { refresh };
})();
