// Our values as Leaflet takes them.
import { render } from "../html.js";

export const position = (stop) => (stop.lat == null ? null : [stop.lat, stop.lon]);
export const flipped = (path) => path.map(([lon, lat]) => [lat, lon]);

/** Leaflet would read a bare text as markup. */
export function element(content, tag = "span") {
  const holder = document.createElement(tag);
  render(content, holder);
  return holder;
}
