// Translates every text on the page. Pass whole sentences, as literals in double quotes, so that
// scripts/translations.py can extract them.
import { fetchJson } from "./fetching.js";
import { pluralForm } from "./plural.js";
import { site } from "./site.js";
import { savedLanguage } from "./storage.js";

const LOCALES = { en: "en-GB" }; // British English puts the day before the month
let words = { language: null, plural: "n != 1", messages: {} };
let wanted; // the language last chosen, whose translations may still be loading

export const wantedLanguage = () => wanted;
export const language = () => words.language ?? "en";
export const locale = () => LOCALES[language()] ?? language();

/** Picks one of the site's languages: the requested language, else the rider's saved choice, else the browser's. */
export function chooseLanguage(asked) {
  const offered = site.languages.map(({ code }) => code);
  const wishes = [asked, savedLanguage(), ...navigator.languages].filter(Boolean);
  return (
    wishes.flatMap((tag) => [tag, tag.split("-")[0].toLowerCase()]).find((tag) => offered.includes(tag)) ?? offered[0]
  );
}

export async function loadWords(code, signal) {
  wanted = code;
  if (code === words.language) return;
  words = { language: code, ...(await fetchJson(`words/${code}.json`, signal)) };
  document.documentElement.lang = code;
}

export const t = (text, values) => filled(words.messages[text] || text, values);

/** Translates a text that has a plural form. The text may show the count as `{count}`. */
export function tn(one, many, count, values) {
  const form = words.messages[one]?.[pluralForm(words.plural, count)];
  return filled(form || (count === 1 ? one : many), { count, ...values });
}

/** Translates a text whose translation depends on its context, as gettext's pgettext does. */
export const tc = (context, text, values) => filled(words.messages[`${context}\u0004${text}`] || text, values);

/** Picks the page's language from a text of the site file, which is a list of [language, text] pairs. */
export const inLanguage = (pairs) => (pairs.find(([code]) => code === language()) ?? pairs[0])?.[1];

function filled(text, values = {}) {
  const shown = (value) => (typeof value === "number" ? value.toLocaleString(locale()) : value);
  return text.replace(/\{(\w+)\}/g, (_, name) => shown(values[name]));
}
