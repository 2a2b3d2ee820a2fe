// The form above the pictures. Each control edits one parameter of the address.
//
// The student may already be typing in the next field when the page redraws for the last one. So a redraw keeps the
// controls that are on the page, and a control's handler reads the address when it runs, not when it was made.
import { change } from "./address.js";
import { h, keepingFocus, put } from "./dom.js";

/** A labelled control. `send(value)` writes a new value to the address. */
function field(label, control, value, send = (edited) => change({ [control.id]: edited })) {
  showValue(control, value ?? "");
  control.onchange = () => {
    if (control.type === "datetime-local" && !isWholeTime(control)) return;
    control.dataset.inAddress = control.value;
    send(control.value);
  };
  return h(`div.field.${control.type}`, { id: `${control.id}-field` }, h("label", { for: control.id }, label), control);
}

/** `data-in-address` remembers the address's value, so that a redraw can tell whether that value has changed. */
function showValue(control, value) {
  control.value = value;
  control.dataset.inAddress = value;
}

/** `options` maps each value to its text. If `value` is not among them, nothing is selected. */
export function select(label, name, value, options) {
  const choices = Object.entries(options).map(([each, text]) => h("option", { value: each }, text));
  return field(label, h("select", { id: name }, choices), value);
}

export function input(label, name, value, { send, ...attributes } = {}) {
  return field(label, h("input", { id: name, autocomplete: "off", ...attributes }), value, send);
}

export const numberInput = (label, name, value, min, max) => input(label, name, value, { type: "number", min, max });

/**
 * A date and time. The browser reports a change at every digit, so `send(value, isSameEdit)` is told whether this
 * change continues the last one. The whole edit can then be a single step for the Back button.
 */
export function timeInput(label, name, value, send) {
  // Without a maximum, the browser waits for a year of six digits.
  const control = h("input", { id: name, type: "datetime-local", max: "9998-12-31T23:59" });
  let addressOfLastEdit = null;
  control.onblur = () => {
    addressOfLastEdit = null;
    if (!isWholeTime(control)) control.value = control.dataset.inAddress;
  };
  return field(label, control, value, async (time) => {
    await send(time, addressOfLastEdit === location.href);
    addressOfLastEdit = location.href;
  });
}

/** A year passes through 0002, 0020 and 0202 as it is typed. An empty field is whole, since it means "now". */
const isWholeTime = (control) => !control.validity.badInput && (control.value === "" || control.value >= "1900");

/** Makes the form show `parts`, which are fields and other elements that each have an id. */
export function fillForm(form, problemKey, parts) {
  keepingFocus(() => {
    // Two problems may use one id for different controls, as Romania and the puzzle do with `goal`.
    if (form.dataset.problem !== problemKey) put(form);
    form.dataset.problem = problemKey;

    const wanted = [...h("div", parts).children].map((fresh) => reuse(form.children.namedItem(fresh.id), fresh));
    for (const old of [...form.children]) {
      if (!wanted.includes(old)) old.remove();
    }
    // Moving an element would take its focus away, so only the new ones are inserted.
    for (const [index, part] of wanted.entries()) {
      if (form.children[index] !== part) form.insertBefore(part, form.children[index] ?? null);
    }
  });
}

/** Returns the old part, brought up to date, if it can stand in for the fresh one. Otherwise returns the fresh one. */
function reuse(old, fresh) {
  if (!old || old.className !== fresh.className) return fresh;
  if (!old.matches(".field")) return old.isEqualNode(fresh) ? old : fresh;

  const [label, control] = old.children;
  const [freshLabel, freshControl] = fresh.children;
  label.textContent = freshLabel.textContent;
  // While the address's value stays the same, the control may hold text that is still being typed.
  if (control.dataset.inAddress !== freshControl.dataset.inAddress) {
    showValue(control, freshControl.dataset.inAddress);
    if (control === document.activeElement) control.select?.(); // the next key then replaces the new text
  }
  return old;
}
