// Numbers, lists and times as text.

export const number = (value) => value.toLocaleString("en", { maximumFractionDigits: 2 });

export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;

export const listed = (words) => new Intl.ListFormat("en-GB").format(words);

/** The short form for a table, such as "4m05s". */
export const minutes = (seconds) => `${Math.floor(seconds / 60)}m${String(seconds % 60).padStart(2, "0")}s`;

/** The long form for a sentence, such as "4 min 5 s". */
export function duration(seconds) {
  const [wholeMinutes, rest] = [Math.floor(seconds / 60), seconds % 60];
  if (wholeMinutes === 0) return `${rest} s`;
  return rest === 0 ? `${wholeMinutes} min` : `${wholeMinutes} min ${rest} s`;
}

/** The hours and minutes of an ISO time. They are cut from the text, so they stay in the stop's own time zone. */
export const clock = (time) => time.slice(11, 16);
