// The colours of lines. A feed may give any, so what lies on or round one is chosen to suit it.

const OF_MODES = {
  bus: "#0a6fba",
  coach: "#0a5596",
  tram: "#007f4e",
  subway: "#c93f00",
  rail: "#8c4799",
  ferry: "#00758f",
};

export const colour = (line) => line.colour ?? OF_MODES[line.mode] ?? "#55626e";

/** As WCAG defines it, from 0 to 1. */
function luminance(line) {
  const [red, green, blue] = [1, 3, 5]
    .map((at) => parseInt(colour(line).slice(at, at + 2), 16) / 255)
    .map((share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4));
  return 0.2126 * red + 0.7152 * green + 0.0722 * blue;
}

/** Whichever of black and white stands out more against the line: for its name, and for its edge on the map. */
export const ink = (line) => (luminance(line) > 0.179 ? "#000" : "#fff");

export const isPale = (line) => luminance(line) > 0.5;

/** For page.css. */
export const paint = (line) => ({ "--line": colour(line), "--ink": ink(line) });
