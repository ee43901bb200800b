// The player's keys. All others, such as Ctrl+S and Shift+Enter, go on to JupyterLab.

const KEYS_IN_FULL =
  "Space: play or pause. ← →: step; with Shift, a second. ↑ ↓: speed. " +
  "N, P: next or previous event. Home, End. Esc: back to the notebook.";

const createKeyHelp = () => element("span", { title: KEYS_IN_FULL }, "Keys: Space ← → ↑ ↓ N P");

function takeKeys(root, actions) {
  const keys = {
    " ": actions.toggle,
    arrowleft: () => actions.step(-1),
    arrowright: () => actions.step(1),
    "shift+arrowleft": () => actions.step(-TICKS_PER_SECOND),
    "shift+arrowright": () => actions.step(TICKS_PER_SECOND),
    arrowup: actions.faster,
    arrowdown: actions.slower,
    n: actions.nextEvent,
    p: actions.previousEvent,
    home: () => actions.goTo(1),
    end: actions.toEnd,
  };
  root.onkeydown = (event) => {
    if (event.key === "Escape") root.closest(".jp-Cell")?.focus({ preventScroll: true });
    const action = keys[(event.shiftKey ? "shift+" : "") + event.key.toLowerCase()];
    if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
    event.stopPropagation();
    if (event.key === " " && event.target.matches("[type=checkbox]")) return; // reached by Tab
    event.preventDefault();
    action();
  };
  // A control that has been used hands the keyboard back.
  root.onchange = () => root.focus({ preventScroll: true });
}
