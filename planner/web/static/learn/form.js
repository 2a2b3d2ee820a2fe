// The controls of the form. Each writes one parameter of the address.
import { change } from "./address.js";
import { h, keepingFocus, put } from "./dom.js";

const changes = (name) => ({ id: name, onchange: (event) => change({ [name]: event.target.value }) });

/** `options` has a text for each value. A value that is not among them shows as no choice. */
export function select(label, name, value, options) {
  const control = h(
    "select",
    changes(name),
    Object.entries(options).map(([each, text]) => h("option", { value: each }, text)),
  );
  control.value = value;
  return field(label, control);
}

export const input = (label, name, value, attributes = {}) =>
  field(label, h("input", { ...changes(name), value, autocomplete: "off", ...attributes }));

export const count = (label, name, value, min, max) => input(label, name, value, { type: "number", min, max });

/** An input that is being typed in stays, since a new one would lose the caret. */
export function fillForm(form, fields) {
  const fresh = h("div", fields);
  const typed = form.querySelector(".field input:focus");
  const twin = typed && fresh.querySelector(`#${typed.id}`);
  if (!twin || twin.value !== typed.value) return keepingFocus(() => put(form, [...fresh.children]));
  const [kept, all] = [typed.parentElement, [...fresh.children]];
  for (const old of [...form.children]) if (old !== kept) old.remove();
  kept.before(...all.slice(0, all.indexOf(twin.parentElement)));
  kept.after(...all.slice(all.indexOf(twin.parentElement) + 1));
}

const field = (label, control) => h(`div.field.${control.type}`, h("label", { for: control.id }, label), control);
