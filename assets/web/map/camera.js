/** The transform between map units and CSS pixels, and its animation. */

import { clampValue, computeDistance, interpolatePosition } from "./geometry.js";

/** @import {Box, Position} from "../types.js" */

export const MIN_LEVEL = -6;
export const MAX_LEVEL = 16;
export const DEFAULT_LEVEL = 13;
const EASING_TIME_MS = 90;
const FLING_TIME_MS = 280;

export const reducedMotionQuery = matchMedia("(prefers-reduced-motion)");

/**
 * Return the CSS pixels per map unit at `level`.
 * @param {number} level
 */
export function computeScale(level) {
  return 2 ** (level / 2);
}

export class Camera {
  /** @type {Position} The map position at the center of the canvas. */
  center = [0, 0];
  level = DEFAULT_LEVEL;
  /** The level at which the current zoom animation ends. */
  targetLevel = DEFAULT_LEVEL;
  width = 1;
  height = 1;
  /** The height of the part of the canvas that the sheet covers. */
  bottomInset = 0;
  /** @type {Box | null} The area to which the focus is limited. */
  bounds = null;
  /** @type {Position | null} */
  #targetFocus = null;
  /** @type {Position | null} */
  #zoomAnchor = null;
  /** @type {Position} In CSS pixels per millisecond. */
  #velocity = [0, 0];

  get scale() {
    return computeScale(this.level);
  }

  /** @returns {Position} The screen position at the center of the uncovered part of the canvas. */
  get focusPoint() {
    return [this.width / 2, (this.height - this.bottomInset) / 2];
  }

  /**
   * @param {Position} position
   * @returns {Position}
   */
  toScreen([x, y]) {
    const { scale, center } = this;
    return [(x - center[0]) * scale + this.width / 2, (y - center[1]) * scale + this.height / 2];
  }

  /**
   * @param {Position} point
   * @returns {Position}
   */
  toMap([x, y]) {
    const { scale, center } = this;
    return [(x - this.width / 2) / scale + center[0], (y - this.height / 2) / scale + center[1]];
  }

  /** @param {Position} position */
  isVisible(position) {
    const [x, y] = this.toScreen(position);
    return x > 0 && x < this.width && y > 0 && y < this.height - this.bottomInset - 50;
  }

  /**
   * Return the highest level at which `box` fits in the uncovered part of the canvas.
   * @param {Box} box
   */
  computeFittingLevel([left, top, right, bottom]) {
    const scale = Math.min(this.width / (right - left + 1), (this.height - this.bottomInset) / (bottom - top + 1));
    return clampValue(Math.floor(2 * Math.log2(Math.max(scale, 0.01))), MIN_LEVEL, MAX_LEVEL);
  }

  stopMotion() {
    this.#targetFocus = null;
    this.#velocity = [0, 0];
    this.targetLevel = this.level;
  }

  /**
   * Move the map by `offset` CSS pixels.
   * @param {Position} offset
   */
  panBy([deltaX, deltaY]) {
    const focus = this.toMap([this.focusPoint[0] - deltaX, this.focusPoint[1] - deltaY]);
    const [left, top, right, bottom] = this.bounds ?? [-Infinity, -Infinity, Infinity, Infinity];
    this.#alignPosition([clampValue(focus[0], left - 2, right + 2), clampValue(focus[1], top - 2, bottom + 2)]);
  }

  /** @param {Position} velocity */
  startFling(velocity) {
    if (!reducedMotionQuery.matches) this.#velocity = velocity;
  }

  /**
   * Set the level at once, keeping the map position under the screen position `anchor`.
   * @param {number} level
   * @param {Position} anchor
   */
  setLevel(level, anchor = this.focusPoint) {
    this.targetLevel = this.#clampLevel(level);
    this.#applyLevel(this.targetLevel, anchor);
  }

  /**
   * Animate to the integer level nearest to `level`, where tiles are drawn without scaling.
   * @param {number} level
   * @param {Position | null} anchor A screen position, or null for the focus point.
   */
  zoomTo(level, anchor = null) {
    this.targetLevel = this.#clampLevel(Math.round(level));
    this.#zoomAnchor = anchor;
  }

  /**
   * Bring `position` to the focus point.
   * @param {Position} position
   * @param {boolean} isAnimated
   */
  focusOn(position, isAnimated = true) {
    const isNear = computeDistance(this.toScreen(position), this.focusPoint) < 3 * (this.width + this.height);
    this.#velocity = [0, 0];
    this.#targetFocus = isAnimated && isNear ? position : null;
    if (!this.#targetFocus) this.#alignPosition(position);
  }

  /**
   * Advance the animations by `elapsedMs`, and return whether any is unfinished.
   * @param {number} elapsedMs
   */
  advanceAnimation(elapsedMs) {
    const fraction = reducedMotionQuery.matches ? 1 : 1 - Math.exp(-elapsedMs / EASING_TIME_MS);
    const levelDelta = this.targetLevel - this.level;
    if (levelDelta) {
      const level = Math.abs(levelDelta) < 0.02 ? this.targetLevel : this.level + levelDelta * fraction;
      this.#applyLevel(level, this.#zoomAnchor ?? this.focusPoint);
    }
    if (this.#targetFocus) {
      const focus = this.toMap(this.focusPoint);
      const hasArrived = computeDistance(focus, this.#targetFocus) * this.scale < 0.5;
      this.#alignPosition(interpolatePosition(focus, this.#targetFocus, hasArrived ? 1 : fraction));
      if (hasArrived) this.#targetFocus = null;
    }
    const isFlinging = Math.hypot(...this.#velocity) > 0.02;
    if (isFlinging) {
      this.panBy([this.#velocity[0] * elapsedMs, this.#velocity[1] * elapsedMs]);
      this.#velocity = interpolatePosition([0, 0], this.#velocity, Math.exp(-elapsedMs / FLING_TIME_MS));
    }
    return isFlinging || this.#targetFocus !== null || this.level !== this.targetLevel;
  }

  /** @param {number} level */
  #clampLevel(level) {
    const minLevel = this.bounds ? Math.min(this.computeFittingLevel(this.bounds) - 1, DEFAULT_LEVEL - 3) : MIN_LEVEL;
    return clampValue(level, Math.max(minLevel, MIN_LEVEL), MAX_LEVEL);
  }

  /**
   * @param {number} level
   * @param {Position} anchor
   */
  #applyLevel(level, anchor) {
    const position = this.toMap(anchor);
    this.level = level;
    this.#alignPosition(position, anchor);
  }

  /**
   * Move the center so that the map `position` is at the screen position `point`.
   * @param {Position} position
   * @param {Position} point
   */
  #alignPosition(position, point = this.focusPoint) {
    const [x, y] = this.toMap(point);
    this.center = [this.center[0] + position[0] - x, this.center[1] + position[1] - y];
  }
}
