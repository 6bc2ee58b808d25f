"use strict";
/* global Saver, site */
/* exported saver */

// Joins the editor's page to a Saver: it passes on what the author does, and shows the state.
const saver = (() => {
  const byId = (id) => document.getElementById(id);
  const form = byId("editor");
  const area = form.elements.code;
  const readNews = () => JSON.parse(byId("news").dataset.news);
  let news = readNews();
  const own = new Saver({
    address: form.dataset.address,
    copiesKey: form.dataset.copiesKey,
    draft: news.draft,
    onChange: show,
    onArrival: showArrival,
  });
  /** Why the code that was last asked for could not be opened. */
  let notOpened = "";
  let shownAside = "";
  /** The line that the two texts of a conflict were last scrolled to. */
  let shownDifference = null;

  function show() {
    showText();
    showStatus();
    showConflict();
    showAside();
    showOtherTexts();
    form.elements.revision.value = own.revision;
    document.dispatchEvent(new Event("draft shown"));
  }

  function showText() {
    if (area.value !== own.text) {
      const { selectionStart, selectionEnd } = area;
      area.value = own.text;
      area.setSelectionRange(selectionStart, selectionEnd);
    }
  }

  function showStatus() {
    setText(byId("saved"), savingInWords());
    setText(byId("requested"), requestsInWords());
    byId("compare").hidden = !own.conflict;
    byId("see-why").hidden = !troubleWithVersion();
    const isRefused = Object.keys(own.refusals).length > 0 || troubleWithVersion();
    byId("status").classList.toggle("alarm", Boolean(own.conflict || own.problem || isRefused || notOpened));
  }

  /** A screen reader would read a status aloud each time that it was written. */
  function setText(element, text) {
    if (element.textContent !== text) {
      element.textContent = text;
    }
  }

  function savingInWords() {
    if (own.conflict) {
      return "Not saved: your draft was also changed in another tab or on another device.";
    }
    if (own.problem) {
      const where = own.hasCopy ? "This browser keeps your text until it is saved." : "Keep this page open.";
      return `Not saved yet. ${own.problem} ${where}`;
    }
    return own.isSaved ? "Saved." : "Saving…";
  }

  function requestsInWords() {
    const isHeldUp = own.conflict || own.problem;
    const sentences = [];
    if (own.isWaitingFor(Saver.HAND_IN)) {
      sentences.push(isHeldUp ? "Not handed in yet. It is sent as soon as it can be." : "Handing in…");
    } else if (own.refusals[Saver.HAND_IN]) {
      sentences.push(`Not handed in. ${own.refusals[Saver.HAND_IN]}`);
    } else if (own.handedIn && own.handedIn >= news.latestVersion && !troubleWithVersion()) {
      sentences.push(`Handed in as version ${own.handedIn}.`);
    }
    if (troubleWithVersion()) {
      sentences.push(troubleWithVersion());
    }
    if (own.refusals[Saver.TRY]) {
      sentences.push(`Not tried. ${own.refusals[Saver.TRY]}`);
    }
    return [...sentences, notOpened].join(" ").trim();
  }

  /** Says what the check of the latest version has found wrong, unless a later one is on its way. */
  function troubleWithVersion() {
    const { latestVersion, check } = news;
    if (!check || own.isWaitingFor(Saver.HAND_IN) || own.handedIn > latestVersion) {
      return "";
    }
    if (check.state === "failed") {
      return `Version ${latestVersion} was not accepted.`;
    }
    if (check.state === "held") {
      return `Version ${latestVersion} waits for your answer.`;
    }
    if (check.state === "waiting" && check.hasReport) {
      return `Version ${latestVersion} is slow to load, and is still being checked.`;
    }
    return "";
  }

  function showConflict() {
    byId("conflict").hidden = !own.conflict;
    if (!own.conflict) {
      shownDifference = null;
      return;
    }
    showLines(byId("mine"), own.text, own.conflict.code);
    showLines(byId("theirs"), own.conflict.code, own.text);
    const difference = firstDifference(own.text, own.conflict.code);
    if (difference !== shownDifference) {
      shownDifference = difference;
      scrollToLine(byId("mine"), difference);
      scrollToLine(byId("theirs"), difference);
    }
  }

  /** Returns how many lines two texts have in common at their start. */
  function firstDifference(text, other) {
    const lines = text.split("\n");
    const otherLines = other.split("\n");
    const index = lines.findIndex((line, at) => line !== otherLines[at]);
    return index === -1 ? lines.length : index;
  }

  /** Scrolls a box, and not the page. A few lines stay in sight above the line. */
  function scrollToLine(box, index) {
    const line = box.children[index] ?? box.lastElementChild;
    box.scrollTop = line.offsetTop - box.clientHeight / 4;
  }

  /** Shows a text, and marks each line that the other text lacks. */
  function showLines(box, text, other) {
    const otherLines = new Set(other.split("\n"));
    const lines = text.split("\n").map((line) => {
      const element = document.createElement(otherLines.has(line) ? "span" : "mark");
      element.textContent = `${line}\n`;
      return element;
    });
    box.replaceChildren(...lines);
  }

  /** Lists the earlier drafts that the server does not have yet. It lists the others itself. */
  function showAside() {
    const state = JSON.stringify(own.aside);
    if (state === shownAside) {
      return;
    }
    shownAside = state;
    const cards = own.aside.map((entry) => {
      const card = byId("aside-card").content.cloneNode(true);
      card.querySelector("small").textContent = entry.refusal ?? "";
      card.querySelector("pre").textContent = entry.code;
      card.querySelector(".open").addEventListener("click", () => open(entry.code));
      card.querySelector(".drop").addEventListener("click", () => own.drop(entry));
      return card;
    });
    byId("aside").replaceChildren(...cards);
  }

  /** Points to the earlier drafts, and warns if the latest was set aside without her choosing. */
  function showOtherTexts() {
    const reasons = [...own.aside.map((entry) => entry.reason).reverse(), ...news.earlierReasons];
    const notice = byId("other-texts");
    const isUnasked = reasons[0] === "unsaved";
    notice.hidden = reasons.length === 0;
    notice.className = isUnasked ? "trouble" : "note";
    const words = isUnasked ? "Another tab left a different text unsaved. It is kept." : "Other text of yours is kept.";
    setText(notice.querySelector("span"), words);
  }

  /** Opens the first card of a part of the page, and goes there. */
  function goToFirstCard(id) {
    const card = byId(id).querySelector("details");
    if (card) {
      card.open = true;
      card.querySelector("summary").focus({ preventScroll: true });
    }
    byId(id).scrollIntoView();
  }

  async function showArrival(action) {
    await site.refresh();
    if (action && document.activeElement !== area) {
      byId(action === Saver.TRY ? "trial" : "versions").scrollIntoView({ block: "nearest", behavior: "smooth" });
    }
  }

  function open(code) {
    notOpened = "";
    own.open(code);
    form.scrollIntoView();
  }

  async function openFrom(address) {
    try {
      const response = await fetch(address, { headers: { Accept: "application/json" } });
      const answer = await response.json();
      if (response.ok) {
        open(answer.code);
        return;
      }
      notOpened = `Not opened. ${answer.error}`;
    } catch {
      notOpened = "Not opened. The site cannot be reached.";
    }
    showStatus();
  }

  function hearNews() {
    news = readNews();
    own.hear(news.draft, news.latestVersion);
    showStatus();
    showOtherTexts();
  }

  /** Closing the page would leave something undone that its author may believe is done. */
  function isUnsafeToLeave() {
    return Boolean(own.conflict || own.problem || !own.hasCopy || own.isWaitingFor(Saver.HAND_IN));
  }

  area.addEventListener("input", () => {
    notOpened = "";
    own.type(area.value);
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const action = event.submitter.value;
    const { question } = byId("what-plays").dataset;
    if (action !== Saver.HAND_IN || !question || confirm(question)) {
      own.request(action);
    }
  });
  form.addEventListener("click", (event) => {
    const isSecondOfTwo = event.detail > 1;
    if (isSecondOfTwo && event.target.matches("button")) {
      event.preventDefault();
    }
  });
  document.addEventListener("click", (event) => {
    if (event.target.dataset?.code) {
      openFrom(event.target.dataset.code);
    }
  });
  byId("compare").addEventListener("click", () => byId("conflict").scrollIntoView());
  byId("see-why").addEventListener("click", () => goToFirstCard("versions"));
  byId("see-earlier").addEventListener("click", () => goToFirstCard("earlier"));
  byId("keep-mine").addEventListener("click", () => own.keepMine());
  byId("take-theirs").addEventListener("click", () => own.takeTheirs());
  document.addEventListener("refreshed", hearNews);
  document.addEventListener("visibilitychange", () => (document.hidden ? own.save() : site.refresh()));
  addEventListener("pagehide", () => own.save());
  addEventListener("beforeunload", (event) => {
    if (isUnsafeToLeave()) {
      event.preventDefault();
    }
  });

  // On a slow connection, someone can type before this script has arrived.
  const typedEarly = area.value === area.defaultValue ? null : area.value;
  hearNews();
  own.start();
  if (typedEarly !== null && own.isSaved) {
    own.type(typedEarly);
  } else if (typedEarly !== null) {
    own.open(typedEarly);
  }
  return own;
})();
