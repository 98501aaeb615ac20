/** The animated position of the party's token. */

import { reducedMotionQuery } from "./camera.js";
import { clampValue, computeDistance, computePathLength, skipPathStart } from "./geometry.js";

/** @import {Party, Position} from "../types.js" */

const WALK_MS_PER_UNIT = 450;
const MAX_WALK_MS = 1600;

export class TokenWalk {
  /** @type {Position[]} The displayed position, followed by the rest of the walk. */
  remainingPath = [];
  /** @type {string | undefined} */
  #mapId;
  #unitsPerMs = 0;

  get position() {
    return this.remainingPath[0] ?? null;
  }

  /** @param {Party | null} party */
  setParty(party) {
    const [destination, isSameMap] = [this.remainingPath.at(-1), party?.map === this.#mapId];
    this.#mapId = party?.map;
    if (!party?.position) {
      this.remainingPath = [];
    } else if (!destination || !isSameMap || reducedMotionQuery.matches || document.hidden) {
      this.remainingPath = [party.position];
    } else if (computeDistance(destination, party.position) > 0) {
      this.remainingPath = party.walk.length ? [...this.remainingPath, ...party.walk, party.position] : [party.position];
      const length = computePathLength(this.remainingPath);
      this.#unitsPerMs = length / clampValue(length * WALK_MS_PER_UNIT, 1, MAX_WALK_MS);
    }
  }

  /**
   * Advance by `elapsedMs`, and return whether the token has moved.
   * @param {number} elapsedMs
   */
  advanceAnimation(elapsedMs) {
    if (this.remainingPath.length < 2) return false;
    this.remainingPath = skipPathStart(this.remainingPath, this.#unitsPerMs * elapsedMs);
    return true;
  }
}
