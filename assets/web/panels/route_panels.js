/** The route that the player is drafting, and the routes that players have proposed. */

import { createButton, createElement, setChildren } from "../dom.js";
import { canReachGuide, state, updateState, watchState } from "../store.js";

/** @import {Actions} from "../actions.js" */
/** @import {Position} from "../types.js" */

/** @param {Actions} actions */
export function createRoutePanel(actions) {
  const panel = createElement("div", { className: "stack", role: "region", ariaLabel: "Route" });

  /** @param {Position[]} stops */
  async function proposeRoute(stops) {
    if (await actions.submitNamedRequest("propose_route", { stops })) updateState({ draftRoute: null, follow: "party" });
  }

  watchState(["draftRoute", "welcome"], () => {
    if (!state.draftRoute) return panel.replaceChildren();
    const { stops, text } = state.draftRoute;
    setChildren(
      panel,
      createElement("h3", "", text),
      createElement("p", "muted", "By what the party knows. Pick another spot to go on from there."),
      createElement(
        "div",
        "row",
        createButton(canReachGuide() ? "Cancel" : "Done", () => updateState({ draftRoute: null })),
        stops.length > 1 && createButton("Undo stop", () => actions.draftRouteThrough(stops.slice(0, -1))),
        canReachGuide() && createButton("Send to the Guide", () => proposeRoute(stops), "primary"),
      ),
    );
  });
  return panel;
}

/** @param {Actions} actions */
export function createProposalPanel(actions) {
  const panel = createElement("div", { className: "stack tight", role: "region", ariaLabel: "Proposed routes" });
  watchState(["proposals", "you"], () => {
    const rows = state.proposals.map((proposal) =>
      createElement(
        "div",
        "split",
        createElement("p", "", createElement("span", "author", `${proposal.author} proposes: `), proposal.text),
        proposal.author_id === state.you?.id
          ? createButton("Withdraw", () => actions.submitRequest("propose_route", { stops: [] }), "link")
          : createButton("Show", () => actions.mapView.showRoute(proposal), "link"),
      ),
    );
    setChildren(panel, ...rows);
  });
  return panel;
}
