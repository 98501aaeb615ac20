/** Draws what moves over the tiles, in CSS pixels: trails, routes, markers, pointers and the painter's sprites. */

import { state } from "../store.js";
import { clampValue, computeDistance, computePathLength, skipPathStart } from "./geometry.js";

/** @import {Camera} from "./camera.js" */
/** @import {TokenWalk} from "./token_walk.js" */
/** @import {PointerMessage, Position} from "../types.js" */

export const POINTER_DURATION_MS = 4000;
const POINTER_PULSE_MS = 1000;
const COLORS = { cream: "#f7efd8", ink: "#3a2f25", party: "#ad3327", route: "#1f4e8c", proposal: "#1f6b45" };

export class OverlayPainter {
  /** @type {Map<string, ImageBitmap>} */
  sprites = new Map();
  #context;
  #camera;

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Camera} camera
   */
  constructor(context, camera) {
    this.#context = context;
    this.#camera = camera;
  }

  /** @param {TokenWalk} walk */
  drawOverlays(walk) {
    const { mapId, party, spot, draftRoute } = state;
    const isOnMap = (/** @type {{map: string}} */ item) => item.map === mapId;
    this.#context.lineCap = this.#context.lineJoin = "round";
    if (party && isOnMap(party)) {
      this.#drawTrail(party.trail, computePathLength(walk.remainingPath));
      this.#drawRoute(party.route, COLORS.route);
      this.#drawRoute(party.shown_route, COLORS.route);
    }
    for (const { path, author } of state.proposals.filter(isOnMap)) this.#drawRoute(path, COLORS.proposal, author);
    if (draftRoute && isOnMap(draftRoute)) this.#drawRoute(draftRoute.path, COLORS.ink);
    if (spot && isOnMap(spot)) this.#drawSelection(spot.position);
    for (const note of state.notes.filter(isOnMap)) this.#drawNoteMarker(note.position);
    if (party && isOnMap(party)) {
      const radius = clampValue(this.#camera.scale * 0.25, 9, 30);
      for (const { symbol, position } of party.parked) {
        this.#drawSprite(symbol, position, 3 * radius, [-1.3 * radius, -0.8 * radius]);
      }
      if (walk.position) this.#drawSprite(party.is_afloat ? "token_afloat" : "token", walk.position, 4 * radius, [0, 0]);
    }
  }

  /**
   * @param {PointerMessage} pointer
   * @param {number} ageMs
   */
  drawPointer({ position, name, is_guide: isGuide }, ageMs) {
    const color = isGuide ? COLORS.party : COLORS.route;
    const phase = (Math.max(ageMs, 0) % POINTER_PULSE_MS) / POINTER_PULSE_MS;
    this.#context.globalAlpha = 1 - phase;
    this.#drawRing(position, 12 + 44 * phase, color, 4);
    this.#context.globalAlpha = 1;
    this.#drawRing(position, 10, color, 4);
    this.#drawNameTag(position, name, color);
  }

  /**
   * @param {Position[][]} paths
   * @param {number} hiddenLength The length at the end of the last path that the token has not walked yet.
   */
  #drawTrail(paths, hiddenLength) {
    const radius = clampValue(this.#camera.scale * 0.03, 1.3, 3.2);
    for (const [index, path] of paths.entries()) {
      const isShortened = hiddenLength > 0 && index === paths.length - 1;
      const walkedPath = isShortened ? skipPathStart(path.toReversed(), hiddenLength).reverse() : path;
      this.#drawDashedPath(walkedPath, COLORS.party, 2 * radius, [0.01, radius * 4.4]);
    }
  }

  /**
   * @param {Position[]} path
   * @param {string} color
   * @param {string} name
   */
  #drawRoute(path, color, name = "") {
    const destination = path.at(-1);
    if (!destination || path.length < 2) return;
    const width = clampValue(this.#camera.scale * 0.05, 2.2, 4.5);
    this.#drawDashedPath(path, color, width, [2.3 * width, 2.2 * width]);
    this.#drawRing(destination, 2 * width, color, width);
    this.#drawNameTag(destination, name, color);
  }

  /**
   * @param {Position} position
   * @param {number} radius
   * @param {string} color
   * @param {number} width
   */
  #drawRing(position, radius, color, width) {
    this.#context.beginPath();
    this.#context.arc(...this.#camera.toScreen(position), radius, 0, 2 * Math.PI);
    this.#strokeWithHalo(color, width);
  }

  /** @param {Position} position */
  #drawSelection(position) {
    const context = Object.assign(this.#context, { fillStyle: "#ffd76a38", strokeStyle: "#9a5b0090", lineWidth: 2 });
    context.beginPath();
    context.arc(...this.#camera.toScreen(position), Math.max(this.#camera.scale * 0.5, 12), 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }

  /** @param {Position} position */
  #drawNoteMarker([mapX, mapY]) {
    const context = this.#context;
    const [x, y] = this.#camera.toScreen([mapX + 0.27, mapY - 0.27]);
    context.beginPath();
    context.roundRect(x - 8, y - 8, 16, 14, [4, 4, 4, 0]);
    context.fillStyle = "#f0c35c";
    context.fill();
    for (const lineY of [y - 3, y + 1]) {
      context.moveTo(x - 4, lineY);
      context.lineTo(x + 4, lineY);
    }
    Object.assign(context, { strokeStyle: COLORS.ink, lineWidth: 1.3 });
    context.stroke();
  }

  /**
   * @param {Position} position
   * @param {string} name
   * @param {string} color
   */
  #drawNameTag(position, name, color) {
    if (!name) return;
    const context = this.#context;
    const [x, y] = this.#camera.toScreen(position);
    Object.assign(context, { font: "700 16px Alegreya, serif", textAlign: "center", fillStyle: color });
    const width = context.measureText(name).width + 16;
    context.beginPath();
    context.roundRect(x - width / 2, y - 40, width, 23, 11);
    context.fill();
    context.fillStyle = COLORS.cream;
    context.fillText(name, x, y - 23);
  }

  /**
   * @param {string} name
   * @param {Position} position
   * @param {number} side
   * @param {Position} offset
   */
  #drawSprite(name, position, side, offset) {
    const [sprite, [x, y]] = [this.sprites.get(name), this.#camera.toScreen(position)];
    if (!sprite) return;
    this.#context.imageSmoothingQuality = "high";
    this.#context.drawImage(sprite, x + offset[0] - side / 2, y + offset[1] - side / 2, side, side);
    this.#context.imageSmoothingQuality = "low";
  }

  /**
   * Draw only the runs of `path` that are near the viewport, because the cost of dashes grows with their number.
   * @param {Position[]} path
   * @param {string} color
   * @param {number} width
   * @param {number[]} dashPattern
   */
  #drawDashedPath(path, color, width, dashPattern) {
    const [context, camera] = [this.#context, this.#camera];
    const viewRadius = Math.hypot(camera.width, camera.height) / 2 / camera.scale;
    let [distance, isInRun] = [0, false];
    context.setLineDash(dashPattern);
    for (const [index, end] of path.entries()) {
      const start = path[index - 1] ?? end;
      const length = computeDistance(start, end);
      const isNear = computeDistance(start, camera.center) < viewRadius + length;
      if (isNear && !isInRun) {
        context.lineDashOffset = distance * camera.scale;
        context.beginPath();
        context.moveTo(...camera.toScreen(start));
      }
      if (isNear) context.lineTo(...camera.toScreen(end));
      else if (isInRun) this.#strokeWithHalo(color, width);
      [distance, isInRun] = [distance + length, isNear];
    }
    if (isInRun) this.#strokeWithHalo(color, width);
    context.setLineDash([]);
  }

  /**
   * @param {string} color
   * @param {number} width
   */
  #strokeWithHalo(color, width) {
    const context = this.#context;
    Object.assign(context, { strokeStyle: COLORS.cream, lineWidth: width + 2.4 }).stroke();
    Object.assign(context, { strokeStyle: color, lineWidth: width }).stroke();
  }
}
