/** Translates touch, mouse, wheel and keyboard input on the canvas into camera movement and taps. */

import { clampValue, computeDistance, interpolatePosition } from "./geometry.js";

/** @import {Camera} from "./camera.js" */
/** @import {Position} from "../types.js" */

/**
 * @typedef {object} GestureListener
 * @property {() => void} onPan The user has moved the map.
 * @property {() => void} onChange The camera has changed, or has an animation to run.
 * @property {(point: Position) => void} onTap
 * @property {() => void} onHome
 * @property {() => boolean} isFollowing
 */

const TAP_TOLERANCE_PX = 8;
const MAX_FLING_PAUSE_MS = 80;
const WHEEL_PX_PER_LEVEL = 100;
const WHEEL_SETTLE_MS = 140;
const KEY_STEP_PX = 90;
/** @type {Record<string, Position>} */
const KEY_DIRECTIONS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
/** @type {Record<string, number>} */
const KEY_LEVEL_STEPS = { "+": 1, "=": 1, "-": -1 };

/**
 * @param {HTMLElement} canvas
 * @param {Camera} camera
 * @param {GestureListener} listener
 */
export function attachGestures(canvas, camera, listener) {
  attachPointerInput(canvas, camera, listener);
  attachWheelInput(canvas, camera, listener);
  attachKeyInput(canvas, camera, listener);
}

/**
 * @param {HTMLElement} canvas
 * @param {Camera} camera
 * @param {GestureListener} listener
 */
function attachPointerInput(canvas, camera, listener) {
  /** @type {Map<number, Position>} */
  const pointsById = new Map();
  /** @type {Position} */
  let velocity = [0, 0];
  let isTap = false;
  let lastMoveTime = 0;

  canvas.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    pointsById.set(event.pointerId, [event.offsetX, event.offsetY]);
    [isTap, velocity, lastMoveTime] = [pointsById.size === 1, [0, 0], event.timeStamp];
    camera.stopMotion();
  });

  canvas.addEventListener("pointermove", (event) => {
    const previousPoint = pointsById.get(event.pointerId);
    /** @type {Position} */
    const point = [event.offsetX, event.offsetY];
    if (!previousPoint || (isTap && computeDistance(previousPoint, point) < TAP_TOLERANCE_PX)) return;
    const otherPoint = [...pointsById].find(([id]) => id !== event.pointerId)?.[1];
    const [deltaX, deltaY] = [point[0] - previousPoint[0], point[1] - previousPoint[1]];
    if (otherPoint) {
      const factor = (computeDistance(point, otherPoint) || 1) / (computeDistance(previousPoint, otherPoint) || 1);
      camera.panBy([deltaX / 2, deltaY / 2]);
      camera.setLevel(camera.level + 2 * Math.log2(factor), interpolatePosition(point, otherPoint, 0.5));
    } else {
      const elapsedMs = Math.max(event.timeStamp - lastMoveTime, 8);
      velocity = interpolatePosition(velocity, [deltaX / elapsedMs, deltaY / elapsedMs], 0.5);
      camera.panBy([deltaX, deltaY]);
    }
    pointsById.set(event.pointerId, point);
    [isTap, lastMoveTime] = [false, event.timeStamp];
    listener.onPan();
    listener.onChange();
  });

  /** @param {PointerEvent} event */
  function handleRelease(event) {
    const point = pointsById.get(event.pointerId);
    if (!point) return;
    pointsById.delete(event.pointerId);
    if (pointsById.size) return;
    if (isTap && event.type === "pointerup") listener.onTap(point);
    else if (event.pointerType === "touch" && event.timeStamp - lastMoveTime < MAX_FLING_PAUSE_MS) {
      camera.startFling(velocity);
    }
    camera.zoomTo(camera.level);
    listener.onChange();
  }
  canvas.addEventListener("pointerup", handleRelease);
  canvas.addEventListener("pointercancel", handleRelease);
}

/**
 * @param {HTMLElement} canvas
 * @param {Camera} camera
 * @param {GestureListener} listener
 */
function attachWheelInput(canvas, camera, listener) {
  let settleTimer = 0;
  /** @param {WheelEvent} event */
  function handleWheel(event) {
    event.preventDefault();
    /** @type {Position} */
    const anchor = listener.isFollowing() ? camera.focusPoint : [event.offsetX, event.offsetY];
    // A trackpad's pinch arrives as small wheel steps with `ctrlKey` set.
    const deltaPx = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33) * (event.ctrlKey ? 4 : 1);
    const levelStep = clampValue(-deltaPx / WHEEL_PX_PER_LEVEL, -1, 1);
    if (Math.abs(levelStep) > 0.5) camera.zoomTo(camera.targetLevel + levelStep, anchor);
    else camera.setLevel(camera.level + levelStep, anchor);
    listener.onChange();
    clearTimeout(settleTimer);
    settleTimer = setTimeout(() => {
      camera.zoomTo(camera.targetLevel + 0.3 * Math.sign(levelStep), anchor);
      listener.onChange();
    }, WHEEL_SETTLE_MS);
  }
  canvas.addEventListener("wheel", handleWheel, { passive: false });
}

/**
 * @param {HTMLElement} canvas
 * @param {Camera} camera
 * @param {GestureListener} listener
 */
function attachKeyInput(canvas, camera, listener) {
  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const [direction, levelStep] = [KEY_DIRECTIONS[event.key], KEY_LEVEL_STEPS[event.key]];
    if (direction) {
      listener.onPan();
      camera.stopMotion();
      camera.zoomTo(camera.level);
      camera.panBy([-direction[0] * KEY_STEP_PX, -direction[1] * KEY_STEP_PX]);
    } else if (levelStep) camera.zoomTo(camera.targetLevel + levelStep);
    else if (event.key === "Enter") listener.onTap(camera.focusPoint);
    else if (event.key === "Home") listener.onHome();
    else return;
    event.preventDefault();
    listener.onChange();
  });
}
