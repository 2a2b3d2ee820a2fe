// What the host's site file says.

/** The site's `title` and each link's `text` are lists of [language, text] pairs. */
export const site = JSON.parse(document.documentElement.dataset.site);
