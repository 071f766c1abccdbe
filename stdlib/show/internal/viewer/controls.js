// The controls of a function, as our extension for JupyterLab shows them. Each speaks to its widget in the kernel.
//
// settings: controls, each with comm (its widget's id), kind and state, as ipywidgets has them.
import { element, listen, menu, number, slider, tickBox } from "./common.js";

export function build({ controls }, view) {
  let host;
  const send = (comm, data) => globalThis.gopherscopeLink?.(host)?.send(comm, data);
  const fields = controls.map((control) => makeField(control, send));
  const form = element("div", { className: "form", hidden: true }, ...fields);
  const absent = element("div", { className: "note", hidden: true }, "The controls need a kernel: run the cell.");
  const check = async () => {
    if (controls.length === 0) return;
    const answer = await send(controls[0].comm, { method: "request_state" });
    for (const { comm } of answer ? controls.slice(1) : []) send(comm, { method: "request_state" });
    [form.hidden, absent.hidden] = [!answer, Boolean(answer)];
  };
  view.shown = (shownIn) => {
    host = shownIn;
    listen(host, check, ({ comm, data }) => fields.find((field) => field.comm === comm)?.follow(data.state));
  };
  return [form, absent];
}

/** Returns the row of one control, whose method follow takes the kernel's word for its state. */
function makeField({ comm, kind, state }, send) {
  const attribute = kind === "Dropdown" ? "index" : "value";
  const readout = element("span", {});
  // One message is on its way at a time, and then the latest value follows it.
  let [latest, sending] = [state[attribute], false];
  const change = async (value) => {
    latest = value;
    show(value);
    if (sending) return;
    sending = true;
    for (let sent; sent !== latest; ) {
      sent = latest;
      await send(comm, { method: "update", state: { [attribute]: sent }, buffer_paths: [] });
    }
    sending = false;
  };
  const name = state.description;
  const [input, property] = {
    Dropdown: () => [menu(name, state._options_labels, state.index, change), "selectedIndex"],
    Checkbox: () => [tickBox(name, state.value, change), "checked"],
    Slider: () => [slider(name, state, change), "value"],
  }[kind.replace(/Int|Float/, "")]();
  const show = (value) => {
    if (property === "value") readout.textContent = number(value, 6);
  };
  show(latest);
  const follow = (now) => {
    if (sending || now?.[attribute] === undefined) return;
    input[property] = now[attribute];
    show(now[attribute]);
  };
  return Object.assign(element("label", {}, element("span", {}, name), input, readout), { comm, follow });
}
