// What the host's site file says.

/** Its `title` and each link's `text` are pairs of a language and a text. */
export const site = JSON.parse(document.documentElement.dataset.site);
