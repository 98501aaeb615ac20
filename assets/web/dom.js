/** Element construction. Strings always become text nodes, so that names and notes cannot become markup. */

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | Partial<HTMLElementTagNameMap[Tag]>} properties The element's properties, or only its class name.
 * @param {Child[]} children
 */
export function createElement(tag, properties = "", ...children) {
  const element = document.createElement(tag);
  if (properties) Object.assign(element, typeof properties === "string" ? { className: properties } : properties);
  setChildren(element, ...children);
  return element;
}

/**
 * Replace the children of `parent` with those of `children` that are not falsy.
 * @param {Element} parent
 * @param {Child[]} children
 */
export function setChildren(parent, ...children) {
  parent.replaceChildren(...children.flatMap((child) => child || []));
}

/**
 * @param {Child} content
 * @param {() => unknown} onClick
 * @param {string} className
 */
export function createButton(content, onClick, className = "") {
  return createElement("button", { type: "button", className, onclick: () => void onClick() }, content);
}

/**
 * Return a form that calls `onSubmit` instead of navigating.
 * @param {string} className
 * @param {() => unknown} onSubmit
 * @param {Child[]} children
 */
export function createForm(className, onSubmit, ...children) {
  const form = createElement("form", className, ...children);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });
  return form;
}

/**
 * Return a panel's heading, with an optional line above and below it.
 * @param {string} eyebrow
 * @param {string} title
 * @param {Child} subtitle
 */
export function createHeading(eyebrow, title, subtitle) {
  return createElement(
    "div",
    "stack tight",
    createElement("p", "eyebrow", eyebrow),
    createElement("h2", "", title),
    createElement("p", "muted", subtitle),
  );
}

/**
 * Open a modal dialog, which removes itself when it is closed.
 * @param {string} label
 * @param {string} className
 * @param {Child[]} children
 */
export function openDialog(label, className, ...children) {
  const dialog = createElement("dialog", { className, ariaLabel: label }, createElement("div", "stack", ...children));
  dialog.addEventListener("close", () => dialog.remove());
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/** @param {string} id */
export function getElement(id) {
  const element = document.getElementById(id);
  if (!element) throw new Error(`No element has the id "${id}".`);
  return element;
}

/**
 * Join the distinct, non-empty `parts` into one line.
 * @param {(string | false | null | undefined)[]} parts
 */
export function joinParts(...parts) {
  return [...new Set(parts.filter(Boolean))].join(" · ");
}
