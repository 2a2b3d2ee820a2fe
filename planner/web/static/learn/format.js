export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const listed = (words) => new Intl.ListFormat("en-GB").format(words);

export const minutes = (seconds) => `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;

export const duration = (seconds) =>
  [seconds >= 60 && `${Math.floor(seconds / 60)} min`, (seconds % 60 || !seconds) && `${seconds % 60} s`]
    .filter(Boolean)
    .join(" ");

/** As at the stop, whatever the browser's time zone. */
export const clock = (time) => time.slice(11, 16);
