"use strict";
// Making elements and dice, for every script of a page. Children that are strings stay text.

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function die(face) {
  const pips = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]][face];
  const cells = Array.from({ length: 9 }, (_, cell) => make("i", pips.includes(cell) ? "pip" : ""));
  const element = make("span", "die", ...cells);
  element.setAttribute("role", "img");
  element.setAttribute("aria-label", face);
  return element;
}
