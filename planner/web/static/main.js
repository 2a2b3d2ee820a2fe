// The page's entry point: draws the state whenever it changes, and listens to the browser's events.
import { refresh, REFRESH_EVERY } from "./asking.js";
import { conventions } from "./conventions.js";
import { html, render } from "./html.js";
import { showOnMap } from "./map/map.js";
import { arrive } from "./navigation.js";
import { drawWith, state, update } from "./state.js";
import { askForVehicles, followVehicles } from "./vehicles.js";
import { VIEWS } from "./views/all.js";
import { documentTitle, Page } from "./views/page.js";

drawWith(() => {
  if (!state.info && !state.failure) return; // the translations may not have loaded yet
  render(html`<${Page} />`, document.querySelector("#page"));
  document.documentElement.dataset.clock = conventions.clock; // page.css makes room for am and pm
  document.title = documentTitle();
  const view = VIEWS[state.query.view];
  followVehicles((state.answer && view.followedLine?.(state.answer)) ?? null);
  if (state.info && !view.isWide?.(state.query)) showOnMap(view.scene);
});

const wide = matchMedia("(min-width: 52rem)"); // as in page.css
const measure = () => update({ isNarrow: !wide.matches });
wide.addEventListener("change", measure);
measure();

addEventListener("popstate", arrive);
addEventListener("storage", () => update());
addEventListener("online", () => (state.failure?.retry ?? refresh)());
document.addEventListener("visibilitychange", refresh);
document.addEventListener("visibilitychange", askForVehicles);
setInterval(refresh, REFRESH_EVERY);
arrive();

// Browsers allow a service worker only over HTTPS or on loopback. The page works without it.
navigator.serviceWorker?.register("service-worker.js").catch(() => {});
