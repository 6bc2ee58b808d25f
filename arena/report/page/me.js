"use strict";
// On the live site: a link to the private page of someone who has asked to be remembered.
const me = (() => {
  const nav = document.querySelector("nav[data-site]"), root = new URL(nav.dataset.site, location.href);
  const key = `arena ${root.pathname}`, link = Object.assign(document.createElement("a"), { textContent: nav.dataset.ownPage, className: "own-page" });
  let storage = null;
  try {
    storage = localStorage;
  } catch {} // The browser may forbid it.
  const secret = () => storage?.getItem(key);

  function show() {
    link.href = new URL(`me/${secret()}`, root);
    link.hidden = !secret();
    if (link.pathname === location.pathname) link.ariaCurrent = "page";
  }

  nav.firstElementChild.append(link);
  addEventListener("storage", show);
  addEventListener("pageshow", show);
  show();
  const remember = (own) => (own ? storage.setItem(key, own) : storage.removeItem(key), show());
  // A link that has been replaced is forgotten when it is followed.
  if (link.ariaCurrent && document.querySelector("[data-refused]")) remember(null);
  return { secret, remember, canRemember: Boolean(storage) };
})();
