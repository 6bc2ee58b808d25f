"use strict";
// The page's language, for every script of a page: as `_` in arena/language.py.
const WORDS = JSON.parse(document.getElementById("words").textContent);
const inFigures = (value) => (typeof value === "number" ? value.toLocaleString(document.documentElement.lang) : value);
const _ = (text, values) => (WORDS[text] ?? text.split("|").at(-1)).replace(/\{(\w+)\}/g, (whole, name) => inFigures(values[name]));
const capitalized = (text) => text[0].toUpperCase() + text.slice(1);
const throwing = (dice) => (dice === 1 ? _("throw 1 die") : _("throw {n} dice", { n: dice }));
