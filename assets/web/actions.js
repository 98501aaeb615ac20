/** The player's operations that involve the source or more than one panel. */

import { promptForName } from "./panels/name_dialog.js";
import { state, updateState, watchState } from "./store.js";
import { showError, showToast } from "./toasts.js";

/** @import {MapView} from "./map/map_view.js" */
/** @import {MapLocation, Position, Route, Source, Spot} from "./types.js" */

export class Actions {
  /**
   * @param {Source} source
   * @param {MapView} mapView
   */
  constructor(source, mapView) {
    this.source = source;
    this.mapView = mapView;
    watchState(["party", "places"], () => void this.#refreshSelection());
  }

  /**
   * Send a request, show a refusal as a toast, and return whether the request succeeded.
   * @param {string} type
   * @param {object} fields
   */
  async submitRequest(type, fields) {
    try {
      await this.source.sendRequest(type, fields);
      return true;
    } catch (error) {
      showError(error);
      return false;
    }
  }

  /**
   * As `submitRequest`, but first prompt for a name if the device has none.
   * @param {string} type
   * @param {object} fields
   */
  async submitNamedRequest(type, fields) {
    const hasName = Boolean(state.you?.name) || (await promptForName(this.source));
    return hasName && this.submitRequest(type, fields);
  }

  /**
   * Answer the question `questionId` with `value`, and show the result or the refusal as a toast.
   * @param {string} questionId
   * @param {number | null} value
   */
  async answerQuestion(questionId, value) {
    try {
      const resultText = await this.source.sendRequest("answer", { question_id: questionId, value });
      if (resultText) showToast("result", String(resultText));
    } catch (error) {
      showError(error);
    }
  }

  /** @param {MapLocation} location */
  async handleMapTap(location) {
    const { draftRoute } = state;
    if (draftRoute?.map === location.map) await this.draftRouteThrough([...draftRoute.stops, location.position]);
    else await this.selectSpot(location);
  }

  /** @param {MapLocation} location */
  async selectSpot(location) {
    try {
      const spot = await this.#readSpot(location);
      updateState({ spot, tab: "map", draftRoute: null });
    } catch (error) {
      showError(error);
    }
  }

  /**
   * Select the spot at `location`, and center the map on it.
   * @param {MapLocation} location
   */
  async goToSpot(location) {
    await this.selectSpot(location);
    this.mapView.showLocation(location);
  }

  /** @param {Position[]} stops */
  async measureRoute(stops) {
    return /** @type {Route} */ (await this.source.sendRequest("measure_route", { stops }));
  }

  /** @param {Position[]} stops */
  async draftRouteThrough(stops) {
    try {
      updateState({ draftRoute: { ...(await this.measureRoute(stops)), stops }, spot: null, tab: "map" });
    } catch (error) {
      showError(error);
    }
  }

  /** @param {MapLocation} location */
  async #readSpot({ map, position }) {
    return /** @type {Spot | null} */ (await this.source.sendRequest("read_spot", { map, position }));
  }

  /** Read the selected spot and the draft route again, because both depend on the party's position and knowledge. */
  async #refreshSelection() {
    const { spot, draftRoute, party } = state;
    if (!party) {
      updateState({ spot: null, draftRoute: null });
    } else if (spot) {
      const currentSpot = await this.#readSpot(spot).catch(() => spot);
      if (state.spot === spot) updateState({ spot: currentSpot });
    } else if (draftRoute) {
      const route = party.map === draftRoute.map ? await this.measureRoute(draftRoute.stops).catch(() => null) : null;
      if (state.draftRoute === draftRoute) updateState({ draftRoute: route && { ...route, stops: draftRoute.stops } });
    }
  }
}
