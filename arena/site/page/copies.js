"use strict";
/* exported Copies */

/**
 * The copies that this browser keeps of one person's unsaved text.
 *
 * Each loading of the page writes a copy of its own, so two tabs never write over each other.
 * Why a hand-in was refused is noted apart from the copies, since it outlasts them and has no text.
 * A browser may forbid storage, or have no room left. Then nothing is found and nothing is kept.
 */
class Copies {
  #prefix;
  #ownKey;
  #refusalKey;

  /** `person` comes from the server. It is not the link, and does not lead to it. */
  constructor(person, sender) {
    this.#prefix = `arena draft ${person} `;
    this.#ownKey = this.#prefix + sender;
    this.#refusalKey = `arena refusal ${person}`;
  }

  /** Returns the copies that other pages have left, the latest first. Each has its `key`. */
  left() {
    try {
      return Object.keys(localStorage)
        .filter((key) => key.startsWith(this.#prefix))
        .map((key) => ({ ...JSON.parse(localStorage.getItem(key)), key }))
        .sort((one, other) => other.written - one.written);
    } catch {
      return [];
    }
  }

  /** Writes this page's copy, and returns whether that worked. */
  write(copy) {
    try {
      localStorage.setItem(this.#ownKey, JSON.stringify({ ...copy, written: Date.now() }));
      return true;
    } catch {
      return false;
    }
  }

  /** Removes the copy that has this key, or else this page's own. */
  remove(key = this.#ownKey) {
    try {
      localStorage.removeItem(key);
    } catch {
      // Where storage is forbidden, there is no copy to remove.
    }
  }

  /** Returns the refusal that was last noted, or null. */
  refusal() {
    try {
      return JSON.parse(localStorage.getItem(this.#refusalKey));
    } catch {
      return null;
    }
  }

  noteRefusal(refusal) {
    try {
      localStorage.setItem(this.#refusalKey, JSON.stringify(refusal));
    } catch {
      // The page still shows it, until it is closed.
    }
  }

  forgetRefusal() {
    this.remove(this.#refusalKey);
  }
}
