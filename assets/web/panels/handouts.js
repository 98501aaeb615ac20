/** The dialog for the texts and pictures that the Guide shows. */

import { createButton, createElement, openDialog } from "../dom.js";
import { state, watchState } from "../store.js";

/** @import {Handout, Source} from "../types.js" */

/**
 * Open each handout that the Guide shows, and close it when the Guide goes on.
 * @param {Source} source
 */
export function startHandouts(source) {
  /** @type {HTMLDialogElement | null} */
  let dialog = null;
  watchState(["handout"], () => {
    dialog?.close();
    dialog = state.handout && openHandout(state.handout, source);
  });
}

/**
 * @param {Handout} handout
 * @param {Source} source
 */
export function openHandout({ title, text, image }, source) {
  const dialog = openDialog(
    title || "From the Guide",
    image ? "handout" : "",
    createElement("p", "eyebrow", "From the Guide"),
    title && createElement("h2", "", title),
    image && createElement("img", { src: source.getImageUrl(image), alt: title || "The Guide's picture" }),
    createElement("p", "read-aloud", text),
    createButton("Close", () => dialog.close()),
  );
  return dialog;
}
