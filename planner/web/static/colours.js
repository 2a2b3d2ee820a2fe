// The colours of lines. A feed may give any colour, so the text on a line and its outline are chosen for contrast.

const MODE_COLOURS = {
  bus: "#0a6fba",
  coach: "#0a5596",
  tram: "#007f4e",
  subway: "#c93f00",
  rail: "#8c4799",
  ferry: "#00758f",
  on_demand: "#6b4fc8",
  bicycle: "#567d00",
  city_bike: "#fcbc19",
  scooter: "#c2378f",
  car: "#8f5d2e",
};

/** The mode whose colour and icon a line or a leg has. A city bike has its own, to tell it from the rider's bicycle. */
export const shownMode = ({ mode, rental }) => (rental && mode === "bicycle" ? "city_bike" : mode);

export const colour = (line) => line.colour ?? MODE_COLOURS[shownMode(line)] ?? "#55626e";

/** The relative luminance of a line's colour, as WCAG defines it, from 0 to 1. */
function luminance(line) {
  const [red, green, blue] = [1, 3, 5]
    .map((at) => parseInt(colour(line).slice(at, at + 2), 16) / 255)
    .map((share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** Black or white, whichever contrasts more with the line. It colours the line's name and its outline on the map. */
export const ink = (line) => (luminance(line) > 0.179 ? "#000" : "#fff");

export const isPale = (line) => luminance(line) > 0.5;

/** The CSS variables through which page.css colours a line. */
export const paint = (line) => ({ "--line": colour(line), "--ink": ink(line) });
