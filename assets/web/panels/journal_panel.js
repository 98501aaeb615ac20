/** The players' journal, and the handouts that the Guide has shown. */

import { createButton, createElement, setChildren } from "../dom.js";
import { state, watchState } from "../store.js";
import { showError } from "../toasts.js";
import { openHandout } from "./handouts.js";

/** @import {Actions} from "../actions.js" */
/** @import {Journal, JournalLine} from "../types.js" */

/** @param {Actions} actions */
export function createJournalPanel(actions) {
  const [days, handouts] = [createElement("div", "stack"), createElement("div", "stack tight")];
  /** @type {Journal[]} The pages before `state.journal`, oldest first. */
  let earlierPages = [];
  /** @type {number | undefined} */
  let firstRecentDay;

  /** @param {number} beforeDay */
  async function loadEarlierPage(beforeDay) {
    try {
      const page = /** @type {Journal} */ (await actions.source.sendRequest("read_journal", { before_day: beforeDay }));
      if ((earlierPages[0] ?? state.journal)?.first_day === beforeDay) earlierPages.unshift(page);
      renderDays();
    } catch (error) {
      showError(error);
    }
  }

  function renderDays() {
    if (state.journal?.first_day !== firstRecentDay) [earlierPages, firstRecentDay] = [[], state.journal?.first_day];
    const pages = state.journal ? [...earlierPages, state.journal] : [];
    const [firstPage] = pages;
    const lines = pages.flatMap((page) => page.lines);
    setChildren(
      days,
      firstPage?.has_earlier && createButton("Earlier days", () => loadEarlierPage(firstPage.first_day)),
      ...createJournalDays(lines),
      !lines.length && !firstPage?.has_earlier && createElement("p", "muted", "Nothing has happened yet."),
    );
  }

  watchState(["journal"], renderDays);
  watchState(["handout", "shown"], () => {
    const buttons = [...state.shown, ...(state.handout ? [state.handout] : [])].map((handout) => {
      const title = createElement("strong", "", handout.title || handout.text.slice(0, 60) || "A picture");
      return createButton(title, () => openHandout(handout, actions.source), "list-item");
    });
    setChildren(handouts, buttons.length > 0 && createElement("h3", "eyebrow", "Shown by the Guide"), ...buttons);
  });
  return createElement("div", { className: "stack", role: "region", ariaLabel: "Journal" }, days, handouts);
}

/**
 * Return a section for each day in `lines`.
 * @param {JournalLine[]} lines
 */
export function createJournalDays(lines) {
  /** @type {HTMLElement[]} */
  const sections = [];
  for (const [index, line] of lines.entries()) {
    if (line.day !== lines[index - 1]?.day) sections.push(createElement("section", "stack", createElement("h3", "", line.day)));
    const text = createElement(
      "div",
      "stack tight",
      createElement("p", line.is_guide_only ? "secret" : "", line.is_guide_only && "Guide only: ", line.text),
      ...line.notes.map((note) => createElement("p", "read-aloud", note)),
    );
    const time = createElement("span", "muted", line.time.split("–")[0]);
    sections.at(-1)?.append(createElement("div", "journal-line", time, text));
  }
  return sections;
}
