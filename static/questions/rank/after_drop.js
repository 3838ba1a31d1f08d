// The ranks after a card is dropped. A drop never reorders what was picked for the other cards.

/**
 * `ranks` maps each key, in the order shown, to its rank or to undefined. Gives the new ranks,
 * or null where the drop does not say enough to tell any.
 */
export function ranksAfterDrop(ranks, moved, target, drop) {
  const keys = Object.keys(ranks);
  const others = keys.filter((key) => key !== moved);
  const shift = { before: -0.5, tie: 0, after: 0.5 }[drop];
  const beside = (places) => ({ ...places, [moved]: places[target] + shift });
  if (keys.every((key) => ranks[key])) return numbered(beside(ranks));

  const asShown = numbered(beside(Object.fromEntries(others.map((key, index) => [key, index]))));
  if (others.every((key) => !ranks[key] || ranks[key] === asShown[key])) return asShown;
  if (ranks[target]) return placed(ranks, moved, ranks[target], shift);
  return ranks[moved] ? placed(ranks, target, ranks[moved], -shift) : null;
}

const levelsOf = (places) =>
  [...new Set(Object.values(places).filter((place) => place !== undefined))].sort((a, b) => a - b);
const mapped = (places, rankOf) =>
  Object.fromEntries(Object.entries(places).map(([key, place]) => [key, rankOf(place)]));

function numbered(places) {
  return mapped(places, (place) => 1 + levelsOf(places).indexOf(place));
}

/** Puts one card at or next to a rank. The others keep their numbers, unless they must make room. */
function placed(ranks, key, rank, shift) {
  const places = { ...ranks, [key]: rank + shift };
  const levels = levelsOf(places);
  let last = 0;
  const given = levels.map((level) => (last = Math.max(last + 1, level === rank + shift ? level + shift : level)));
  const most = (index) => Object.keys(ranks).length - (levels.length - 1 - index);
  return mapped(places, (place) => place && Math.min(given[levels.indexOf(place)], most(levels.indexOf(place))));
}
