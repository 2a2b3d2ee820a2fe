import { nextCursor } from "../answers.js";
import { html } from "../html.js";
import { turn } from "../navigation.js";
import { t } from "../words.js";
import { Button } from "./controls.js";
import { Icon } from "./lines.js";

export function Pager({ answer, way }) {
  if (!nextCursor(answer, way)) {
    const end = way === "later" ? t("There is nothing later.") : t("There is nothing earlier.");
    return answer.turns.includes(way) && html`<p class="small">${end}</p>`;
  }
  return html`
    <${Button} kind="pager ${way}" onClick=${() => turn(way)}>
      <${Icon} name="ahead" />${way === "later" ? t("Later") : t("Earlier")}
    <//>
  `;
}
