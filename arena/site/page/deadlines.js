"use strict";

// Shows each deadline in the reader's own time zone, and names that zone.
(() => {
  /** Midnight is given as the end of a day, which nobody can misread. */
  function inWords(deadline) {
    const isMidnight = deadline.getHours() === 0 && deadline.getMinutes() === 0;
    const lastMoment = isMidnight ? new Date(deadline - 60_000) : deadline;
    const day = lastMoment.toLocaleDateString("en-GB", { dateStyle: "long" });
    const time = isMidnight ? "24:00" : deadline.toLocaleTimeString("en-GB", { timeStyle: "short" });
    const parts = new Intl.DateTimeFormat("en-GB", { timeZoneName: "long" }).formatToParts(deadline);
    const zone = parts.find((part) => part.type === "timeZoneName").value;
    return `${day}, ${time} ${zone}`;
  }

  function showDeadlines() {
    for (const element of document.querySelectorAll("[data-deadline]")) {
      element.textContent = inWords(new Date(element.dataset.deadline));
    }
  }

  document.addEventListener("refreshed", showDeadlines);
  showDeadlines();
})();
