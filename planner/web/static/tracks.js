// Lays out a line diagram. The stops of one direction are its rows, and tracks run down beside them in lanes.
// The main track has lane 0. Each stretch of stops that the main variant does not pass has a track of its own:
//   rows   its own stops          fork  the row at which it leaves another track, if it does
//   lane   where it is drawn      join  the row at which it meets another track, if it does
//   top, bottom  the first and the last row that it touches

const LAST_LANE = 4; // any further tracks share this lane, so that the stops' names keep their room

/** Returns the `tracks` of one of /api/line's directions, and `trackAt`, which has each row's own track. */
export function layOutTracks({ stops, variants }) {
  const mainRows = [...stops.keys()].filter((row) => stops[row].branch === 0);
  const branches = variants.flatMap((variant, index) =>
    index > 0 ? stretches(variant.stops, (row) => stops[row].branch === index) : [],
  );
  const tracks = [{ rows: mainRows, lane: 0 }, ...branches].map((track) => ({
    ...track,
    top: track.fork ?? track.rows[0],
    bottom: track.join ?? track.rows.at(-1),
  }));
  const trackAt = [];
  for (const track of tracks) for (const row of track.rows) trackAt[row] = track;
  // Short tracks get the inner lanes, so that they need not cross the long ones.
  const length = (track) => track.bottom - track.top;
  for (const track of tracks.toSorted((one, other) => length(one) - length(other))) giveLane(track, tracks, trackAt);
  return { tracks, trackAt };
}

/** Each unbroken stretch of a variant's own rows, with the rows at which the variant calls before and after it. */
function stretches(rows, isOwn) {
  const found = [];
  for (const [position, row] of rows.entries()) {
    if (!isOwn(row)) continue;
    const before = rows[position - 1];
    if (before === undefined || !isOwn(before)) found.push({ rows: [], fork: before });
    found.at(-1).rows.push(row);
    found.at(-1).join = rows[position + 1];
  }
  return found;
}

/** Gives a track the first lane with room for it, beyond the lanes of the tracks that it leaves and meets. */
function giveLane(track, tracks, trackAt) {
  if (track.lane !== undefined) return;
  const parents = [trackAt[track.fork], trackAt[track.join]].filter(Boolean);
  for (const parent of parents) giveLane(parent, tracks, trackAt); // a parent is an earlier variant's, so this ends
  const alongside = tracks.filter((other) => other.top < track.bottom && track.top < other.bottom);
  let lane = Math.max(0, ...parents.map((parent) => parent.lane)) + 1;
  while (alongside.some((other) => other.lane === lane)) lane++;
  track.lane = Math.min(lane, LAST_LANE);
}

/** The track that a variant takes from each row to the next row. It has none before its first stop or from its last. */
export function tracksTaken({ tracks, trackAt }, variant) {
  const taken = [];
  for (const [position, to] of variant.stops.entries()) {
    const from = variant.stops[position - 1] ?? to;
    const outermostFirst = [trackAt[from], trackAt[to], tracks[0]].sort((one, other) => other.lane - one.lane);
    for (let row = from; row < to; row++) {
      taken[row] = outermostFirst.find((track) => track.top <= row && row < track.bottom);
    }
  }
  return taken;
}
