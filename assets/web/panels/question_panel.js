/** The open rolls and choices of the player's character, and the progress of the other characters' rolls. */

import { createButton, createElement, createForm, createHeading, setChildren } from "../dom.js";
import { canReachGuide, state, updateState, watchState } from "../store.js";
import { showToast } from "../toasts.js";
import { createCharacterButtons } from "./name_dialog.js";

/** @import {Actions} from "../actions.js" */
/** @import {Question} from "../types.js" */

/** Return the questions that the game waits for, or none if this device cannot answer questions. */
export function listRequiredQuestions() {
  return canReachGuide() ? state.questions.filter((question) => !question.is_optional) : [];
}

/**
 * Return the panel of the choices that the player's character may make at any time, such as a duty or a purchase.
 * @param {Actions} actions
 */
export function createOptionalChoicePanel(actions) {
  const panel = createElement("div", { className: "stack", role: "region", ariaLabel: "Your choices" });
  let previousTitles = new Set();
  watchState(["questions", "you", "welcome"], () => {
    const choices = state.questions.filter((question) => question.is_optional && question.character === state.you?.character);
    setChildren(panel, ...choices.flatMap((choice) => createQuestionForm(choice, actions)));
    const newChoice = choices.find(({ title }) => !previousTitles.has(title));
    if (newChoice && state.tab !== "party") {
      showToast("choice", `Your choice, ${newChoice.character}: ${newChoice.title}`, () => updateState({ tab: "party" }));
    }
    // The list is empty while the party moves, and a choice that returns afterwards is not announced again.
    if (choices.length) previousTitles = new Set(choices.map(({ title }) => title));
  });
  return panel;
}

/** @param {Actions} actions */
export function createQuestionPanel(actions) {
  const [prompt, progress] = [createElement("div", "stack"), createElement("p", { className: "muted", role: "status" })];
  let promptKey = "";
  watchState(["questions", "you", "welcome", "characters"], () => {
    const character = state.you?.character;
    const openQuestions = listRequiredQuestions().filter(({ answer }) => answer === null);
    const question = openQuestions.find((candidate) => candidate.character === character);
    setChildren(progress, formatProgress(question));
    // The form is kept while other players answer, so that it does not lose its text or the focus.
    const key = JSON.stringify(question ?? (!character && openQuestions.length > 0 && state.characters));
    if (key === promptKey) return;
    promptKey = key;
    if (question) {
      setChildren(prompt, ...createQuestionForm(question, actions));
      if (!document.activeElement?.matches("textarea")) updateState({ tab: "map", spot: null });
    } else if (!character && openQuestions.length) {
      const pickCharacter = (/** @type {string} */ name) => actions.submitRequest("pick_character", { character: name });
      setChildren(prompt, createElement("h3", "", "Who do you play?"), createCharacterButtons(pickCharacter));
    } else {
      prompt.replaceChildren();
    }
  });
  return createElement("div", { className: "stack", role: "region", ariaLabel: "Rolls and choices" }, prompt, progress);
}

/** @param {Question | undefined} currentQuestion */
function formatProgress(currentQuestion) {
  const sentences = listRequiredQuestions()
    .filter(({ answer }) => answer !== null)
    .map(({ character, kind, answer, title }) =>
      kind === "roll" ? `${character} rolled ${answer} for ${title.split(":")[0]}.` : `${character} chose ${answer}.`,
    );
  const awaitedNames = new Set(
    listRequiredQuestions()
      .filter(({ answer, character }) => answer === null && character !== currentQuestion?.character)
      .map(({ character }) => character || "the Guide"),
  );
  if (awaitedNames.size) sentences.push(`Waiting for ${new Intl.ListFormat("en-GB").format(awaitedNames)}.`);
  return sentences.join(" ");
}

/**
 * @param {Question} question
 * @param {Actions} actions
 */
function createQuestionForm(question, actions) {
  const submitAnswer = (/** @type {number | null} */ value) => actions.answerQuestion(question.id, value);
  const heading = createHeading(`Your ${question.kind}, ${question.character}`, question.title, question.detail);
  if (question.kind === "choice") {
    const buttons = question.options.map((option, index) => createButton(option, () => submitAnswer(index)));
    return [heading, createElement("div", "row", ...buttons)];
  }
  const button = createElement("button", "primary", "Roll for me");
  const input = createElement("input", {
    type: "number",
    inputMode: "numeric",
    min: String(question.minimum),
    max: String(question.maximum),
    ariaLabel: "What your dice show",
    placeholder: "What your dice show",
    oninput: () => setChildren(button, input.value ? "Send" : "Roll for me"),
  });
  return [heading, createForm("row", () => submitAnswer(input.value ? input.valueAsNumber : null), input, button)];
}
