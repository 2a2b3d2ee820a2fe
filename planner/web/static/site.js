// What the host's site file says.

/**
 * The site's `title` and each link's `text` are lists of [language, text] pairs. Each of its `languages` has a `code`,
 * a `name`, and a `direction`, which is ltr or rtl. Its `units` and `clock` are null unless the file sets them.
 * The server adds `imperialRegions`, the regions that use feet and miles.
 */
export const site = JSON.parse(document.documentElement.dataset.site);
