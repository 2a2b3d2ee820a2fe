// How long it is until a vehicle leaves.
import { duration } from "../format.js";
import { seconds } from "../times.js";
import { t } from "../words.js";

const SOON = 3600; // seconds within which a departure is counted down

/** The wait until `time`, such as "5 min" or "now". It is null if the time is far ahead, or over a minute past. */
export function countdown(time, now = Date.now()) {
  const wait = seconds(now, time);
  if (wait <= -60 || wait >= SOON) return null;
  return wait < 60 ? t("now") : duration(Math.floor(wait / 60) * 60);
}
