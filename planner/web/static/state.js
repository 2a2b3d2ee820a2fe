// The one state. The form, the address, the lists and the map are all drawn from it.

export const state = {
  info: null, // of the feed
  query: {}, // the search, as address.js reads it
  draft: {}, // what is typed in the form and not yet searched for. Any action takes it along
  journey: {}, // the latest query of the journey view, to return to
  places: {}, // what each id or name in a query stands for
  position: null, // the rider's, as lat,lon, once they have asked for it
  answer: null, // to the query; or while that is awaited, to the one before
  isBusy: false,
  failure: null, // the error's `detail`, and a function to `retry`
  showsSettings: false,
  isNarrow: false, // the map has no room beside the list
};

let draw;
let isDue = false;

export function drawWith(drawing) {
  draw = drawing;
}

/** Several changes in a row are drawn once. */
export function update(changes = {}) {
  Object.assign(state, changes);
  if (isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    draw();
  });
}

export const edit = (changes) => update({ draft: { ...state.draft, ...changes } });
