// A press counts only for the control that was there when the owner aimed at it.

const CONTROLS = ":is(button, input[type=checkbox])[data-key]";
const SETTLING_MS = 600;

function places() {
  const controls = [...document.querySelectorAll(`main ${CONTROLS}`)];
  return controls.map((control) => ({
    control,
    key: control.getAttribute("data-key"),
    top: Math.round(control.getBoundingClientRect().top + scrollY),
  }));
}

/** Controls that `redraw` moves under the pointer or the keyboard are deaf for a moment. @param {() => void} redraw */
export function steadily(redraw) {
  const before = places();
  const tops = new Map(before.map(({ key, top }) => [key, top]));
  const focused = document.activeElement?.getAttribute("data-key");
  redraw();
  for (const { control, key, top } of places()) {
    const isHandedFocus = control === document.activeElement && key !== focused;
    if (tops.get(key) === top && !isHandedFocus) continue;
    control.ariaDisabled = "true";
    setTimeout(() => control.removeAttribute("aria-disabled"), SETTLING_MS);
  }
}

/** @param {MouseEvent | KeyboardEvent} event */
function screen(event) {
  const pressed = event.target instanceof Element && event.target.closest("button, input, label");
  const control = pressed instanceof HTMLLabelElement ? pressed.control : pressed;
  if (!control || !control.matches(CONTROLS)) return;
  const isRefused =
    event instanceof KeyboardEvent
      ? event.repeat && ["Enter", " "].includes(event.key)
      : event.detail > 1 || control.ariaDisabled === "true" || control.hasAttribute("data-acting");
  if (!isRefused) return;
  event.preventDefault();
  event.stopPropagation();
}

addEventListener("click", screen, true);
addEventListener("keydown", screen, true);
