import { nextCursor } from "../answers.js";
import { html } from "../html.js";
import { turn } from "../navigation.js";
import { t } from "../words.js";
import { Button } from "./controls.js";
import { Icon } from "./lines.js";

export function Pager({ answer, direction, isAbove = direction === "earlier" }) {
  if (!nextCursor(answer, direction)) {
    const end = direction === "later" ? t("There is nothing later.") : t("There is nothing earlier.");
    return answer.turns.includes(direction) && html`<p class="small">${end}</p>`;
  }
  return html`
    <${Button} kind="pager ${isAbove ? "above" : "below"}" onClick=${() => turn(direction)}>
      <${Icon} name="ahead" />${direction === "later" ? t("Later") : t("Earlier")}
    <//>
  `;
}
