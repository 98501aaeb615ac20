/** The page's state, with notification of changes by key. */

/** @import {PageState, Sections} from "./types.js" */

/** @type {Sections} */
export const EMPTY_SECTIONS = {
  mode: "live",
  you: null,
  status: null,
  maps: [],
  party: null,
  places: [],
  characters: [],
  journal: null,
  handout: null,
  shown: [],
  notes: [],
  proposals: [],
  questions: [],
};

/** @type {PageState} */
export const state = {
  ...EMPTY_SECTIONS,
  connection: "connecting",
  refusalMessage: "",
  welcome: { can_act: false, has_guide: false, sprites: {}, limits: { name_length: 0, note_length: 0, view_tiles: 120 } },
  tab: "map",
  follow: "party",
  mapId: null,
  spot: null,
  draftRoute: null,
};

/** @type {{keys: (keyof PageState)[], listener: () => void}[]} */
const subscriptions = [];

/**
 * Apply `changes`, and notify the subscribers of the keys whose values differ.
 * Values are compared by content, so that the full state after a reconnection does not reset the panels.
 * @param {Partial<PageState>} changes
 */
export function updateState(changes) {
  const changedEntries = Object.entries(changes).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(state[/** @type {keyof PageState} */ (key)]),
  );
  const changedKeys = new Set(changedEntries.map(([key]) => key));
  Object.assign(state, Object.fromEntries(changedEntries));
  for (const { keys, listener } of subscriptions) {
    if (keys.some((key) => changedKeys.has(key))) listener();
  }
}

/**
 * Call `listener` now, and after each change of one of `keys`.
 * @param {(keyof PageState)[]} keys
 * @param {() => void} listener
 */
export function watchState(keys, listener) {
  subscriptions.push({ keys, listener });
  listener();
}

/** Return whether this device may propose routes and answer questions. */
export function canReachGuide() {
  return state.welcome.can_act && state.welcome.has_guide;
}
