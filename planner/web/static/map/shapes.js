// Converts the API's values to the forms that Leaflet takes.
import { render } from "../html.js";

export const position = (stop) => (stop.lat == null ? null : [stop.lat, stop.lon]);
export const flipped = (path) => path.map(([lon, lat]) => [lat, lon]);

/** Wraps content in a DOM element, since Leaflet would read a bare string as markup. */
export function element(content, tag = "span") {
  const holder = document.createElement(tag);
  render(content, holder);
  return holder;
}
