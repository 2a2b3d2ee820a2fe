// Markup is built by Preact and never parsed from values, so a feed's text stays text.
import htm from "./vendor/htm-3.1.1/htm.module.js";
import { h } from "./vendor/preact-10.29.8/preact.module.js";

export { Component, render } from "./vendor/preact-10.29.8/preact.module.js";
export const html = htm.bind(h);
