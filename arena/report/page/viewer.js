"use strict";
// The replay viewer. Text from bots reaches the page only through textContent.
(() => {
  const games = JSON.parse(document.getElementById("games-data").textContent);
  const viewer = document.getElementById("viewer");
  const find = (selector) => viewer.querySelector(selector);
  const slider = find("input");
  const playButton = find("[data-do=play]");
  const ICONS = { Play: playButton.querySelector("path").getAttribute("d"), Pause: "M4 3h3v10H4zM9 3h3v10H9z" };
  const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
  const points = (number) => number.toLocaleString("en-US");
  const percent = (share) => `${(100 * share).toFixed(1)}%`;
  let game, at, timer;

  function make(tag, className, ...children) {
    const element = document.createElement(tag);
    if (className) element.className = className;
    element.append(...children);
    return element;
  }

  function die(face) {
    const cells = Array.from({ length: 9 }, (_, cell) => make("i", PIPS[face].includes(cell) ? "pip" : ""));
    const element = make("span", "die", ...cells);
    element.setAttribute("role", "img");
    element.setAttribute("aria-label", face);
    return element;
  }

  const last = () => Math.max(game.throws.length - 1, 0);
  const across = (step) => (100 * step) / Math.max(last(), 1);
  // Of two players, one line says it all.
  const isTable = () => game.bots.length > 2;
  const charted = () => (isTable() ? [...game.bots.keys()] : [0]);
  const colourOf = (seat) => (isTable() ? `seat seat-${seat}` : "");

  function choose(number) {
    game = games[number];
    for (const button of viewer.querySelectorAll("[data-game]")) {
      button.setAttribute("aria-pressed", Number(button.dataset.game) === number);
    }
    slider.max = last();
    find("thead").replaceChildren(make("tr", "", make("th", "", "Round"), ...game.bots.map((bot) => make("th", "", bot))));
    drawCurve();
    pause();
    show(game.start ?? 0);
  }

  function drawCurve() {
    const analysed = game.throws.some((step) => "chance" in step);
    find(".curve").hidden = find("[data-do=mistake]").hidden = !analysed;
    find("[data-do=mistake]").disabled = !game.throws.some((step) => step.better);
    if (!analysed) return;
    const lineOf = (seat) => game.throws.map((step, n) => `${across(n)} ${100 - 100 * step.chances[seat]}`).join("L");
    find(".lines").replaceChildren(...charted().map((seat) => {
      const path = document.createElementNS(find(".lines").namespaceURI, "path");
      path.setAttribute("class", `line ${colourOf(seat)}`);
      path.setAttribute("d", `M${lineOf(seat)}`);
      return path;
    }));
    find(".area").setAttribute("d", isTable() ? "M0 0" : `M0 50L${lineOf(0)}V50z`);
    find(".even").setAttribute("d", `M0 ${100 - 100 / game.bots.length}H100`);
    const slips = game.throws.flatMap((step, n) => {
      if (!(step.cost >= 0.02)) return [];
      const mark = make("i");
      mark.style.cssText = `left:${across(n)}%;top:${100 - 100 * step.chances[isTable() ? step.seat : 0]}%`;
      return [mark];
    });
    find(".slips").replaceChildren(...slips);
  }

  function show(wanted) {
    at = Math.min(Math.max(wanted, 0), last());
    slider.value = at;
    const step = game.throws[at] ?? { dice: [], kept: [], scores: game.scores };
    const over = at === last();
    const left = [...step.dice];
    for (const face of step.kept) left.splice(left.indexOf(face), 1);
    find("#left").replaceChildren(...left.map(die));
    find("#kept").replaceChildren(...step.kept.map(die));
    find(".players").replaceChildren(...game.bots.map((bot, seat) => {
      const state = over && game.winners.includes(seat) ? "winner" : !over && seat === step.seat ? "to-move" : "";
      return make("div", state, make("span", "", bot), make("b", "", points(step.scores[seat])));
    }));
    const stake = step.ends_turn ? "" : `, with ${points(step.at_stake ?? 0)} at stake`;
    const said = step.move ? `${game.bots[step.seat]}: ${step.move}${stake}.` : "";
    find("#said").textContent = over ? `${said} ${game.result}` : said;
    find("#better").replaceChildren(...(step.better
      ? [make("span", "", make("b", "", "Mistake. "), `Better: ${step.better} (+${percent(step.cost)} to win).`)] : []));
    find("#where").textContent = `Game ${game.game} · throw ${Math.min(at + 1, game.throws.length)} of ${game.throws.length}`;
    if ("chance" in step) {
      find(".now").setAttribute("d", `M${across(at)} 0V100`);
      const title = `${game.estimated ? "estimated " : ""}chance to win`;
      const labelOf = (seat) => (isTable() ? `${game.bots[seat]} ` : `${game.bots[seat]}’s ${title}: `);
      find("figcaption").replaceChildren(
        ...(isTable() ? [make("span", "", `Each player’s ${title}:`)] : []),
        ...charted().map((seat) => make("span", colourOf(seat), labelOf(seat), make("b", "", percent(step.chances[seat])))),
        make("span", "slip-key", "mistake of 2% or more"));
    }
    writePad(step);
    if (over) pause();
  }

  function writePad(now) {
    const rounds = Array.from({ length: now.round ?? 0 }, () => game.bots.map(() => ""));
    const before = game.bots.map(() => 0);
    for (const step of game.throws.slice(0, at + 1)) {
      if (!step.ends_turn) continue;
      const score = step.scores[step.seat];
      rounds[step.round - 1][step.seat] = score !== before[step.seat] ? points(score) : "–";
      before[step.seat] = score;
    }
    const row = (cells, n) => make("tr", "", make("th", "", n + 1), ...cells.map((cell) => make("td", "", cell)));
    find("tbody").replaceChildren(...rounds.map(row));
    const sheet = find(".pad div");
    sheet.scrollTop = sheet.scrollHeight;
  }

  function label(name) {
    playButton.title = playButton.ariaLabel = name;
    playButton.querySelector("path").setAttribute("d", ICONS[name]);
  }

  function pause() {
    clearInterval(timer);
    timer = null;
    label("Play");
  }

  function jump(to) {
    pause();
    show(to);
  }

  const actions = {
    first: () => jump(0),
    back: () => jump(at - 1),
    next: () => jump(at + 1),
    last: () => jump(last()),
    mistake() {
      const slips = game.throws.flatMap((step, n) => (step.better ? [n] : []));
      jump(slips.find((n) => n > at) ?? slips[0] ?? at);
    },
    play() {
      if (timer) return pause();
      if (at === last()) show(0);
      timer = setInterval(() => show(at + 1), 900);
      label("Pause");
    },
  };
  const KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", " ": "play", m: "mistake" };

  viewer.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button?.dataset.do) actions[button.dataset.do]();
    else if (button) {
      choose(Number(button.dataset.game));
      viewer.focus({ preventScroll: true });
    }
  });
  viewer.addEventListener("keydown", (event) => {
    const action = KEYS[event.key];
    const pressesButton = event.key === " " && event.target.closest("button");
    if (!action || pressesButton || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    actions[action]();
  });
  slider.addEventListener("input", () => jump(Number(slider.value)));
  for (const type of ["pointerdown", "pointermove"]) {
    find(".plot").addEventListener(type, (event) => {
      const box = event.currentTarget.getBoundingClientRect();
      if (event.buttons) jump(Math.round((last() * (event.clientX - box.left)) / box.width));
    });
  }

  viewer.hidden = false;
  choose(0);
  if (games.length === 1) viewer.focus({ preventScroll: true });
})();
