/** The content of the Map tab on a wide screen while nothing is selected. */

import { createElement, createHeading, setChildren } from "../dom.js";
import { state, watchState } from "../store.js";
import { createJournalDays } from "./journal_panel.js";

const RECENT_LINE_COUNT = 5;

export function createOverviewPanel() {
  const panel = createElement("div", "stack wide-only");
  watchState(["maps", "mapId", "journal"], () => {
    const mapName = state.maps.find(({ id }) => id === state.mapId)?.name ?? "";
    setChildren(
      panel,
      createHeading("", mapName, "Pick a spot on the map to read about it."),
      ...createJournalDays(state.journal?.lines.slice(-RECENT_LINE_COUNT) ?? []),
    );
  });
  return panel;
}
