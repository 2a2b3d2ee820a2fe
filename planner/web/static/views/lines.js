// Icons, and lines in their colours.
import { paint } from "../colours.js";
import { modeName } from "../format.js";
import { html } from "../html.js";

const MODE_SYMBOLS = { coach: "bus", air: "other", lift: "other", funicular: "rail" };

/** An icon without a label is decorative, and is hidden from screen readers. */
export const Icon = ({ name, label, style }) => html`
  <svg role=${label && "img"} aria-label=${label} aria-hidden=${label ? null : "true"} style=${style}>
    <use href="static/icons.svg#${name}" />
  </svg>
`;

export const ModeIcon = ({ mode }) => html`<${Icon} name=${MODE_SYMBOLS[mode] ?? mode} label=${modeName(mode)} />`;

export const ModeBadge = ({ mode }) =>
  html`<span class="mode" style=${paint({ mode })}><${ModeIcon} mode=${mode} /></span>`;

export const Badge = ({ line }) =>
  html`
  <span class="badge" style=${paint(line)}>
    <${ModeIcon} mode=${line.submode ?? line.mode} /><span>${line.line}</span>
  </span>
`;
