/** The dialog in which a player gives a name or picks a character. */

import { createButton, createElement, createForm, createHeading, openDialog, setChildren } from "../dom.js";
import { canReachGuide, state } from "../store.js";
import { getErrorMessage } from "../toasts.js";

/** @import {Source} from "../types.js" */

/** @param {(name: string) => unknown} onPick */
export function createCharacterButtons(onPick) {
  return createElement("div", "row", ...state.characters.map(({ name }) => createButton(name, () => onPick(name))));
}

/**
 * Return whether the player has given a name.
 * @param {Source} source
 * @returns {Promise<boolean>}
 */
export function promptForName(source) {
  const errorText = createElement("p", { className: "error", role: "alert" });
  const input = createElement("input", {
    ariaLabel: "Your name",
    placeholder: "Your name",
    value: state.you?.name ?? "",
    maxLength: state.welcome.limits.name_length,
    required: true,
    autofocus: true,
  });

  /**
   * @param {string} type
   * @param {object} fields
   */
  function submitIdentity(type, fields) {
    source.sendRequest(type, fields).then(
      () => dialog.close("named"),
      (error) => setChildren(errorText, getErrorMessage(error)),
    );
  }

  const canPickCharacter = canReachGuide() && !state.you?.name && state.characters.length > 0;
  const dialog = openDialog(
    "Who are you?",
    "",
    createHeading("", "Who are you?", "The others see this name on your notes, routes and pointer."),
    canPickCharacter && createCharacterButtons((character) => submitIdentity("pick_character", { character })),
    createForm(
      "row",
      () => submitIdentity("set_name", { name: input.value }),
      input,
      createElement("button", "primary", "Save name"),
    ),
    errorText,
    createButton("Cancel", () => dialog.close()),
  );
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(dialog.returnValue === "named")));
}
