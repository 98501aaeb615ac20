/** Transient messages over the map. */

import { createButton, createElement, getElement } from "./dom.js";

const TOAST_DURATION_MS = 7000;

/** @type {Map<string, HTMLElement>} */
const toastsByChannel = new Map();

/**
 * Show `text` in place of the previous toast of `channel`.
 * @param {"story" | "pointer" | "choice" | "result"} channel
 * @param {string} text
 * @param {() => void} [onShow] The action of a Show button.
 */
export function showToast(channel, text, onShow) {
  const toast = createElement("div", "toast split", text, onShow && createButton("Show", onShow, "link"));
  toastsByChannel.get(channel)?.remove();
  toastsByChannel.set(channel, toast);
  getElement("toasts").append(toast);
  setTimeout(() => toast.remove(), TOAST_DURATION_MS + 30 * text.length);
}

/** @param {unknown} error */
export function getErrorMessage(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {unknown} error */
export function showError(error) {
  showToast("result", getErrorMessage(error));
}
