/** The controls over the map: the choice of map, what to follow, and zoom. */

import { createButton, createElement, getElement, setChildren } from "../dom.js";
import { state, updateState, watchState } from "../store.js";

/** @import {MapView} from "./map_view.js" */

const FOLLOW_MODES = /** @type {const} */ ([
  ["party", "Party", "Follow the party"],
  ["guide", "Guide", "Follow the Guide's pointer"],
  ["none", "Roam", "Roam freely"],
]);

/** @param {MapView} mapView */
export function startMapControls(mapView) {
  const mapSelect = createElement("select", {
    ariaLabel: "Map to show",
    onchange: () => updateState({ mapId: mapSelect.value, follow: "none", spot: null, draftRoute: null }),
  });
  watchState(["maps", "mapId"], () => {
    setChildren(mapSelect, ...state.maps.map(({ id, name }) => new Option(name, id, false, id === state.mapId)));
    mapSelect.hidden = state.maps.length < 2;
  });
  const followButtons = FOLLOW_MODES.map(([follow, text, label]) => {
    const button = createButton(text, () => updateState(follow === "none" ? { follow } : { follow, spot: null }));
    watchState(["follow", "welcome"], () => {
      button.ariaPressed = String(state.follow === follow);
      button.hidden = follow === "guide" && !state.welcome.has_guide;
    });
    return Object.assign(button, { ariaLabel: label, title: label });
  });
  getElement("map-controls").append(
    mapSelect,
    createElement("div", { role: "group", ariaLabel: "Follow" }, ...followButtons),
    createElement(
      "div",
      "zoom",
      Object.assign(createButton("−", () => mapView.zoomBy(-1)), { ariaLabel: "Zoom out" }),
      Object.assign(createButton("+", () => mapView.zoomBy(1)), { ariaLabel: "Zoom in" }),
    ),
  );
}
