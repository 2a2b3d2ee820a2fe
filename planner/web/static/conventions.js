// The rider's units, clock and region. docs/languages.md says which source of them outranks which.
import { site } from "./site.js";
import { savedConvention, savedLanguage } from "./storage.js";

export const WORDING = ["lang", "units", "clock"]; // the parameters of an address that say how the page is worded
export const CHOICES = { units: ["metric", "imperial"], clock: ["24", "12"] };

/** The `units` and `clock` in force, as the API's options spell them, and the `region` whose dates are used, if any. */
export const conventions = { units: "metric", clock: "24", region: undefined };

/** Sets the conventions. `asked` has the `lang`, `units` and `clock` of the page's address. */
export function chooseConventions(asked) {
  const own = localeWithRegion(asked.lang || savedLanguage());
  const browsers = localeWithRegion(navigator.languages[0]);
  for (const [name, choices] of Object.entries(CHOICES)) {
    const wishes = [asked[name], savedConvention(name), usualIn(own)[name], site[name], usualIn(browsers)[name]];
    conventions[name] = wishes.map(String).find((wish) => choices.includes(wish)) ?? choices[0];
  }
  conventions.region = (own ?? browsers)?.region;
}

/** The tag as an Intl.Locale, or null if it has no region or is no tag. */
export function localeWithRegion(tag) {
  try {
    const locale = new Intl.Locale(tag?.replaceAll("_", "-"));
    return locale.region ? locale : null;
  } catch {
    return null;
  }
}

/** Whether the browser has data for this very tag, and not only for its language. */
export const isKnown = (tag) => new Intl.DateTimeFormat(tag).resolvedOptions().locale === tag;

/** The units and the clock of a locale's region. With no locale, it has neither. */
function usualIn(locale) {
  if (!locale) return {};
  const regionsMainLocale = new Intl.Locale("und", { region: locale.region }).maximize();
  const tag = isKnown(locale.baseName) ? locale.baseName : `${regionsMainLocale.language}-${locale.region}`;
  const { hour12 } = new Intl.DateTimeFormat(tag, { hour: "numeric" }).resolvedOptions();
  return { units: site.imperialRegions.includes(locale.region) ? "imperial" : "metric", clock: hour12 ? "12" : "24" };
}
