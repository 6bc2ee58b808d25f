"use strict";
// The replay viewer. Text from bots reaches the page only as text nodes.
// arena/report/viewer.py describes the form of a game.
(() => {
  const games = JSON.parse(document.getElementById("games-data").textContent);
  const { names = [], tables = [], run } = JSON.parse(document.getElementById("other-matches")?.textContent ?? "{}");
  const elsewhere = tables.map(([match, ...seats]) => ({ game: `${run}.${match}.1`, bots: seats.map((seat) => names[seat]) }));
  // An edition that was corrected has new ids for its games, and addresses with the old ones lead on.
  const moved = JSON.parse(document.getElementById("moved-games")?.textContent ?? "null") ?? { runs: [], matches: {} };
  const viewer = document.getElementById("viewer");
  const find = (selector) => viewer.querySelector(selector);
  const slider = find("input");
  const [botList, gameList] = viewer.querySelectorAll("select");
  const playButton = find("[data-do=play]");
  const ICONS = { Play: playButton.querySelector("path").getAttribute("d"), Pause: "M4 3h3v10H4zM9 3h3v10H9z" };
  const points = inFigures;
  const percent = (share) => `${(100 * share).toLocaleString(document.documentElement.lang, { minimumFractionDigits: 1, maximumFractionDigits: 1 })}%`;
  const facesOf = (number) => (number > 0 ? [...String(number)].map(Number) : []);
  // A name wraps at its brackets, underscores and dots before it wraps mid-word.
  const breakable = (name) => name.replace(/\(/g, "\n(").replace(/[_.]/g, "$&\n").split("\n").flatMap((part) => [part, make("wbr")]);
  const inOrder = new Intl.Collator("en", { numeric: true }).compare;
  let game, at, timer, naming, isNamed = false;

  // A game with one object for each throw or offer, which holds the position after its move.
  function unpack(packed) {
    const [cup, target, entry, hasFinalRound] = packed.rules;
    const { mistakes } = packed;
    const absent = packed.forfeits.filter(({ seat }) => !packed.seats.includes(seat));
    const start = { scores: packed.bots.map(() => 0), entered: packed.bots.map(() => !entry), out: absent.map(({ seat }) => seat) };
    let previous = { ...start, seat: Infinity, round: 0, endsTurn: true };

    const throws = [...packed.moves].map((move, n) => {
      const seat = Number(packed.seats[n]), dice = facesOf(packed.dice[n]), kept = facesOf(packed.kept[n]);
      const earlier = previous.endsTurn ? [] : [...previous.earlier, previous.kept];
      const before = previous.endsTurn ? 0 : previous.stake;
      const offer = packed.dice[n] < 0 ? { points: packed.points[n], dice: -packed.dice[n] } : null;
      const stake = offer && move !== "o" ? 0 : before + Math.max(packed.points[n], 0);
      const round = previous.round + Number(previous.endsTurn && seat <= previous.seat);
      const step = { ...previous, seat, round, move, dice, kept, earlier, stake, offer, endsTurn: !"tod".includes(move), better: null, cost: 0 };
      step.taken = offer ? stake : previous.endsTurn ? 0 : previous.taken;
      step.words = offer ? narrateAnswer(move, offer) : narrate(move, dice, kept, before, packed.points[n], cup);
      const gain = { b: stake, w: stake, x: packed.points[n] }[move] ?? 0;
      step.scores = previous.scores.map((score, other) => score + (other === seat ? gain : 0));
      step.entered = previous.entered.map((has, other) => has || (other === seat && gain > 0));
      if (move === "f") step.out = [...previous.out, seat];
      if (move === "b" && hasFinalRound && step.scores[seat] >= target) step.closed ??= { seat, at: n };
      step.chances = packed.chances?.map((line) => line[n] / 1000);
      step.asked = packed.asked?.[n];
      const slip = mistakes?.at.indexOf(n) ?? -1;
      if (slip >= 0) {
        step.better = offer ? describeAnswer(mistakes.moves[slip], offer) : describe(mistakes.moves[slip], dice, facesOf(mistakes.kept[slip]), before, mistakes.points[slip], cup);
        step.cost = mistakes.costs[slip] / 10000;
      }
      return (previous = step);
    });
    return { ...packed, target, entry, absent, throws, empty: { ...start, dice: [], kept: [], earlier: [] } };
  }

  // A move that was made, in the same words as in the terminal. Danish tells it in the past tense.
  // `before` is what the turn held before the throw.
  function narrate(move, dice, kept, before, gained, cup) {
    if (move === "f") return _("forfeit");
    if (move === "w") return _("past|six 1s win the game");
    if (move === "x") {
      const lost = before ? _("past|bust, losing {points}", { points: before }) : _("past|bust");
      return gained ? lost + _("past|; the third in a row costs {points}", { points: -gained }) : lost;
    }
    const left = dice.length - kept.length || cup;
    const thrown = left === 1 ? _("past|throw 1 die") : _("past|throw {n} dice", { n: left });
    const end = { t: thrown, b: _("past|bank {points}", { points: before + gained }), v: _("past|stop for nothing") };
    return _("past|keep {dice} and {then}", { dice: kept.join(" "), then: end[move] });
  }

  // A move that could have been made, as advice.
  function describe(move, dice, kept, before, gained, cup) {
    const left = dice.length - kept.length || cup;
    const end = { t: throwing(left), b: _("bank {points}", { points: before + gained }), v: _("stop for nothing") };
    return _("keep {dice} and {then}", { dice: kept.join(" "), then: end[move] });
  }

  function describeOffer({ points, dice }) {
    return dice === 1 ? _("{points} with 1 die", { points }) : _("{points} with {n} dice", { points, n: dice });
  }

  // An answer that was given to an offer.
  function narrateAnswer(move, offered) {
    if (move === "f") return _("forfeit");
    const offer = describeOffer(offered);
    return move === "o" ? _("past|take over {offer}", { offer }) : _("past|decline {offer}", { offer });
  }

  // An answer that could have been given, as advice.
  function describeAnswer(move, offered) {
    const offer = describeOffer(offered);
    return move === "o" ? _("take over {offer}", { offer }) : _("decline {offer}", { offer });
  }

  const last = () => Math.max(game.throws.length - 1, 0);
  const across = (step) => (100 * step) / Math.max(last(), 1);
  // Of two players, one line says it all.
  const isTable = () => game.bots.length > 2;
  const charted = () => (isTable() ? [...game.bots.keys()] : [0]);
  const colourOf = (seat) => (isTable() ? `seat seat-${seat}` : "");

  // `start` counts from 1. Returns whether the page holds the game.
  function choose(id, start = 1) {
    const packed = games.find((each) => each.game === id);
    if (!packed) return false;
    game = unpack(packed);
    showLack(null);
    find("#whole-match")?.setAttribute("href", viewer.dataset.gamesAt + id);
    for (const button of viewer.querySelectorAll("[data-game]")) {
      button.setAttribute("aria-pressed", button.dataset.game === id && Number(button.dataset.throw) === start);
    }
    if (!game.bots.includes(botList.value)) botList.value = game.bots[0];
    listGames();
    gameList.value = id;
    slider.max = last();
    find("thead").replaceChildren(make("tr", "", make("th", "", _("Round")), ...game.bots.map((bot) => make("th", "", ...breakable(bot)))));
    find(".pad table").style.setProperty("--players", game.bots.length);
    drawCurve();
    jump(start - 1);
    return true;
  }

  function showLack(id) {
    find(".stage").hidden = Boolean(id);
    find("#lacking").hidden = !id;
    const isRemoved = id && moved.runs.includes(Number(id.split(".")[0]));
    find("#lacking").textContent = isRemoved ? `This edition has been corrected since game ${id} was played, and this page no longer holds that game.` : id && `This page does not hold game ${id}: it has room for only some of a run’s games. `
      + "If there is such a game, ask whoever ran the tournament for it.";
    if (id) clearTimeout(naming);
  }

  // Once someone has chosen a game or a throw, the address follows. Browsers limit how often it may change.
  function nameInAddress(delay) {
    clearTimeout(naming);
    if (!isNamed || !game.game) return;
    const rename = () => history.replaceState(null, "", `#game=${game.game}${at ? `/${at + 1}` : ""}`);
    if (delay) naming = setTimeout(rename, delay);
    else rename();
  }

  function chooseAndName(id, start) {
    isNamed = true;
    choose(id, start);
    nameInAddress(0);
  }

  // On the live site, a game that the page does not hold opens at its own address.
  function open(id) {
    if (games.some((each) => each.game === id)) chooseAndName(id);
    else location.assign(viewer.dataset.gamesAt + id);
  }

  function listGames() {
    const own = [...games, ...elsewhere].filter((each) => each.bots.includes(botList.value));
    const options = own.map((each) => new Option(`${each.bots.filter((bot) => bot !== botList.value).join(", ")} · ${each.game}`, each.game));
    gameList.replaceChildren(...options.sort((a, b) => inOrder(a.text, b.text)));
  }

  function drawCurve() {
    const analysed = Boolean(game.chances);
    find(".curve").hidden = !analysed;
    find("[data-do=mistake]").hidden = !game.mistakes;
    find("[data-do=mistake]").disabled = !game.mistakes?.at.length;
    find(".keys span").hidden = !game.mistakes;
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
    const step = game.throws[at] ?? game.empty;
    const over = at === last();
    showPlayers(step, over);
    showDice(step);
    const stake = step.move === "t" ? _(", with {points} at stake", { points: step.stake }) : "";
    const said = step.words ? `${_("{name}: {did}", { name: game.bots[step.seat], did: step.words })}${stake}.` : "";
    find("#said").textContent = over ? `${said} ${game.result}` : said;
    find("#phase").textContent = phaseOf(step);
    find("#better").replaceChildren(...remarksOn(step));
    const place = game.throws.length ? _("throw {at} of {all}", { at: at + 1, all: game.throws.length }) : "no throws";
    find("#where").textContent = game.game ? `Game ${game.game} · ${place}` : place;
    if (step.chances) showChances(step);
    writePad(step);
    nameInAddress(400);
    if (over) pause();
  }

  function showPlayers(step, over) {
    find(".players").replaceChildren(...game.bots.map((bot, seat) => {
      const state = over && game.winners.includes(seat) ? "winner" : !over && seat === step.seat ? "to-move" : "";
      const remark = step.out.includes(seat) ? "forfeited" : step.entered[seat] ? "" : over ? _("never entered") : _("yet to enter");
      const score = make("p", "", make("b", "", points(step.scores[seat])), make("small", "", remark));
      return make("div", state, make("span", "", ...breakable(bot)), score);
    }));
  }

  function showDice(step) {
    const left = [...step.dice];
    for (const face of step.kept) left.splice(left.indexOf(face), 1);
    find("#left").replaceChildren(...(step.offer ? Array.from({ length: step.offer.dice }, unthrownDie) : left.map(die)));
    find("#left").classList.toggle("lost", Boolean(step.offer) && step.move !== "o");
    find("#left-label").textContent = step.offer ? _("On offer: {offer}", { offer: describeOffer(step.offer) }) : _("Left on the table");
    find("#kept-label").textContent = step.taken ? _("Kept after taking over {points}", { points: step.taken }) : _("Kept in this turn");
    const keeps = [...step.earlier, step.kept];
    const group = (faces) => make("span", faces === step.kept ? "keep" : "keep earlier", ...faces.map(die));
    find("#kept").replaceChildren(...keeps.filter((faces) => faces.length).map(group));
    find("#kept").style.setProperty("--count", Math.max(keeps.flat().length, 1));
    find("#kept").classList.toggle("lost", ["x", "v", "f"].includes(step.move));
  }

  function unthrownDie() {
    const element = die(0);
    element.ariaLabel = _("A die to throw");
    return element;
  }

  function phaseOf(step) {
    if (step.closed) {
      const closing = { name: game.bots[step.closed.seat], target: game.target };
      return step.closed.at === at ? _("The final round begins: {name} has reached {target}.", closing) : _("Final round: {name} has reached {target}.", closing);
    }
    const isEntering = step.words && step.move !== "f" && !step.entered[step.seat];
    return isEntering ? _("It takes {points} in one turn to enter.", { points: game.entry }) : "";
  }

  function remarksOn(step) {
    const forfeits = game.forfeits.filter((each) => (game.absent.includes(each) ? at === 0 : step.move === "f" && each.seat === step.seat));
    const remarks = forfeits.map((each) => {
      const when = game.absent.includes(each) ? " before the first throw" : "";
      const cause = each.cause ? ` Cause${each.from_other_games ? ", as in other games" : ""}: ${each.cause}` : "";
      return make("span", "fault", make("b", "", each.crashed ? "Crash. " : "Forfeit. "), `${game.bots[each.seat]} is out${when}.${cause}`);
    });
    if (step.asked?.now) remarks.push(make("span", "", make("b", "", "Today: "), `${step.asked.now}.`));
    if (step.asked?.printed) remarks.push(make("span", "printed", make("b", "", "It printed: "), step.asked.printed));
    if (!step.better) return remarks;
    const title = make("b", "", step.offer ? _("Mistake.") : _("Mistake, with {points} at stake.", { points: step.stake }), " ");
    return [...remarks, make("span", "", title, _("Better: {move} (+{gain} to win).", { move: step.better, gain: percent(step.cost) }))];
  }

  function chanceOf(name, chance) {
    if (name === _("You")) return _("You, {chance}:", { chance });
    return game.estimated ? _("{name}, estimated chance to win:", { name }) : _("{name}, chance to win:", { name });
  }

  function showChances(step) {
    find(".now").setAttribute("d", `M${across(at)} 0V100`);
    const title = game.estimated ? _("estimated chance to win") : _("chance to win");
    const labelOf = (seat) => (isTable() ? `${game.bots[seat]} ` : `${chanceOf(game.bots[seat], title)} `);
    find("figcaption").replaceChildren(
      ...(isTable() ? [make("span", "", _("Each player’s {chance}:", { chance: title }))] : []),
      ...charted().map((seat) => make("span", colourOf(seat), labelOf(seat), make("b", "", percent(step.chances[seat])))),
      ...(game.mistakes ? [make("span", "slip-key", _("mistake of 2% or more"))] : []));
  }

  function writePad(now) {
    const rounds = Array.from({ length: now.round ?? 0 }, () => game.bots.map(() => ""));
    const before = game.bots.map(() => 0);
    for (const step of game.throws.slice(0, at + 1)) {
      if (!step.endsTurn) continue;
      const score = step.scores[step.seat];
      rounds[step.round - 1][step.seat] = step.move === "f" ? "out" : score !== before[step.seat] ? points(score) : "–";
      before[step.seat] = score;
    }
    const row = (cells, n) => make("tr", "", make("th", "", n + 1), ...cells.map((cell) => make("td", "", cell)));
    find("tbody").replaceChildren(...rounds.map(row));
    const sheet = find(".pad div");
    sheet.scrollTop = sheet.scrollHeight;
  }

  function label(name) {
    playButton.title = playButton.ariaLabel = name === "Play" ? _("replay|Play") : _("Pause");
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

  // The reader has asked for this throw.
  function goTo(to) {
    isNamed = true;
    jump(to);
    uncover();
  }

  // On a phone the controls float over the page, so it scrolls until they cover none of the table.
  function uncover() {
    const controls = find(".controls").getBoundingClientRect();
    const covered = find(".felt").getBoundingClientRect().bottom - controls.top;
    if (covered > 0) scrollBy(0, Math.ceil(covered));
  }

  const actions = {
    first: () => goTo(0),
    back: () => goTo(at - 1),
    next: () => goTo(at + 1),
    last: () => goTo(last()),
    mistake() {
      const slips = game.throws.flatMap((step, n) => (step.better ? [n] : []));
      goTo(slips.find((n) => n > at) ?? slips[0] ?? at);
    },
    play() {
      if (timer) return pause();
      isNamed = true;
      if (at === last()) show(0);
      timer = setInterval(() => show(at + 1), 900);
      label("Pause");
      uncover();
    },
  };
  const KEYS = { ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last", " ": "play", m: "mistake", M: "mistake" };

  // The keys scroll the page as usual while the game is out of sight.
  function actionOf(event) {
    const isTyping = event.target.isContentEditable || event.target.matches?.("textarea, input:not([type=range], [type=button], [type=submit])");
    const isInList = event.target.matches?.("select") && !["ArrowLeft", "ArrowRight"].includes(event.key);
    const isPressing = event.key === " " && event.target.matches?.("button, summary, input[type=button], input[type=submit]");
    if (isTyping || isInList || isPressing || event.altKey || event.ctrlKey || event.metaKey) return null;
    const box = viewer.getBoundingClientRect();
    return box.bottom > 0 && box.top < innerHeight ? actions[KEYS[event.key]] : null;
  }

  // An address such as #game=7.12.305/42 opens that game at throw 42.
  function followAddress() {
    const [, typed, start] = location.hash.match(/^#game=([\d.]+)(?:\/(\d+))?$/) ?? [];
    const id = typed?.replace(/^\d+\.\d+(?=\.)/, (match) => moved.matches[match] ?? match);
    clearTimeout(naming);
    isNamed = Boolean(id);
    if (!id) return;
    if (!choose(id, Number(start ?? 1))) {
      if (viewer.dataset.gamesAt) return location.replace(viewer.dataset.gamesAt + id + location.hash);
      pause();
      showLack(id);
      return find("#lacking").scrollIntoView({ block: "center" });
    }
    find(".stage").scrollIntoView();
    viewer.focus({ preventScroll: true });
  }

  viewer.addEventListener("click", (event) => {
    const button = event.target.closest("button");
    if (button?.dataset.do) actions[button.dataset.do]();
    else if (button) chooseAndName(button.dataset.game, Number(button.dataset.throw));
  });
  document.addEventListener("keydown", (event) => {
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
  addEventListener("hashchange", followAddress);
  // A link to the present address causes no hashchange.
  document.addEventListener("click", (event) => event.target.closest?.("a")?.href === location.href && followAddress());
  botList.addEventListener("change", () => {
    listGames();
    const listed = [...gameList.options].map((option) => option.value);
    open(listed.find((id) => games.some((each) => each.game === id)) ?? listed[0]);
  });
  gameList.addEventListener("change", () => open(gameList.value));
  slider.addEventListener("input", () => goTo(Number(slider.value)));
  for (const type of ["pointerdown", "pointermove"]) {
    find(".plot").addEventListener(type, (event) => {
      const box = event.currentTarget.getBoundingClientRect();
      if (event.buttons) goTo(Math.round((last() * (event.clientX - box.left)) / box.width));
    });
  }

  viewer.hidden = false;
  const bots = [...new Set([...games, ...elsewhere].flatMap((each) => each.bots))].sort(inOrder);
  botList.replaceChildren(...bots.map((bot) => new Option(bot, bot)));
  botList.value = viewer.dataset.bot;
  const first = find("[data-game]")?.dataset ?? { game: games[0].game, throw: viewer.dataset.firstThrow };
  choose(first.game, Number(first.throw));
  followAddress();
})();
