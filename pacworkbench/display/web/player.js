// The player: controls, keys and the animation. `model` is anywidget's, or standalone.js's.

const TICKS_PER_SECOND = 25;
const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 32];
const REPORT_EVERY = 200; // ms between the ticks sent to Python during play
const OVERLAYS = { trails: "Trails", messages: "Messages", beliefs: "Beliefs", why: "Why" };
const ICONS = {
  play: "M4 2l10 6-10 6z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  back: "M3 3h2v10H3zM13 3v10L6 8z",
  forward: "M11 3h2v10h-2zM3 3v10l7-5z",
};
const KEYS =
  "Space: play or pause. ← →: step; with Shift, a second. ↑ ↓: speed. " +
  "N, P: next or previous event. Home, End.";

function setIcon(button, icon, label) {
  button.innerHTML = `<svg viewBox="0 0 16 16"><path d="${ICONS[icon]}"/></svg>`;
  button.title = button.ariaLabel = label;
  return button;
}

const options = (pairs) => pairs.map(([value, text]) => element("option", { value }, text));

/** Fills `root` with a player of `show`, and returns a function that stops it. */
function mount(model, root, show) {
  let time = model.get("tick"); // between ticks while playing
  let frame = null; // the requested animation frame, while playing
  let reportedAt = 0;

  function set(name, value) {
    model.set(name, value);
    model.save_changes();
  }

  function seek(tick) {
    time = Math.min(Math.max(Math.floor(tick), 1), show.ticks);
    set("tick", time);
    draw();
  }

  function pause() {
    cancelAnimationFrame(frame);
    frame = null;
    setIcon(playButton, "play", "Play");
  }

  function stepTo(tick) {
    pause();
    seek(tick);
  }

  function animate(before) {
    frame = requestAnimationFrame((now) => {
      // A hidden tab gets no frames; it resumes where it was.
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.25);
      time += seconds * TICKS_PER_SECOND * model.get("speed");
      if (time >= show.ticks) return stepTo(show.ticks);
      if (now - reportedAt > REPORT_EVERY) {
        reportedAt = now;
        set("tick", Math.floor(time));
      }
      draw();
      animate(now);
    });
  }

  function toggle() {
    if (frame !== null) return stepTo(time);
    if (time >= show.ticks) seek(1);
    setIcon(playButton, "pause", "Pause");
    animate();
  }

  function button(icon, label, onclick) {
    return Object.assign(setIcon(element("button", {}), icon, label), { onclick });
  }

  const screens = show.games.map((game) => createScreen(show, game));
  const playButton = button("play", "Play", toggle);
  const slider = element("input", { type: "range", min: 1, max: show.ticks, "aria-label": "Tick" });
  slider.oninput = () => seek(slider.valueAsNumber);
  const clock = element("span", { class: "pw-clock" });
  const speed = element("select", { "aria-label": "Speed" });
  speed.onchange = () => set("speed", Number(speed.value));
  const viewers = options([["", "–"], ...show.characters.map((name) => [name, nameOf(name)])]);
  const sight = element("select", { "aria-label": "Sight" }, ...viewers);
  sight.onchange = () => set("sight", sight.value || null);
  sight.disabled = !show.games.some((game) => game.sightRow);
  const boxes = Object.keys(OVERLAYS).map((name) => {
    const box = element("input", { type: "checkbox", name });
    box.onchange = () => set(name, box.checked);
    return box;
  });

  function draw() {
    const overlays = Object.fromEntries(boxes.map((box) => [box.name, box.checked]));
    overlays.sight = show.characters.indexOf(sight.value);
    for (const screen of screens) screen.draw(time, overlays);
    slider.value = Math.floor(time);
    clock.textContent = `Tick ${number(Math.floor(time))} / ${number(show.ticks)}`;
  }

  function showSettings() {
    const speeds = [...new Set([...SPEEDS, model.get("speed")])].sort((a, b) => a - b);
    speed.replaceChildren(...options(speeds.map((value) => [value, `${value}×`])));
    speed.value = model.get("speed");
    sight.value = model.get("sight") ?? "";
    for (const box of boxes) box.checked = model.get(box.name);
    draw();
  }

  function followTick() {
    if (model.get("tick") !== Math.floor(time)) time = Math.min(model.get("tick"), show.ticks);
    draw();
  }

  const stops = eventStops(show);
  const actions = {
    " ": toggle,
    arrowleft: (event) => stepTo(time - (event.shiftKey ? TICKS_PER_SECOND : 1)),
    arrowright: (event) => stepTo(time + (event.shiftKey ? TICKS_PER_SECOND : 1)),
    arrowup: () => set("speed", SPEEDS.find((s) => s > model.get("speed")) ?? SPEEDS.at(-1)),
    arrowdown: () => set("speed", SPEEDS.findLast((s) => s < model.get("speed")) ?? SPEEDS[0]),
    n: () => stepTo(stops.find((tick) => tick > time) ?? show.ticks),
    p: () => stepTo(stops.findLast((tick) => tick < time) ?? 1),
    home: () => stepTo(1),
    end: () => stepTo(show.ticks),
  };
  root.onkeydown = (event) => {
    const action = actions[event.key.toLowerCase()];
    const ownKeys = event.target.matches(event.key === " " ? "select, [type=checkbox]" : "select");
    if (!action || ownKeys || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    action(event);
  };

  root.style.setProperty("--games", show.games.length);
  root.replaceChildren(
    element("div", { class: "pw-screens" }, ...screens.map((screen) => screen.node)),
    element(
      "div",
      { class: "pw-timeline" },
      ...show.games.map((game) => createLane(show, game, stepTo)),
      slider,
    ),
    element(
      "div",
      { class: "pw-controls" },
      button("back", "Step back", () => stepTo(time - 1)),
      playButton,
      button("forward", "Step forward", () => stepTo(time + 1)),
      speed,
      clock,
    ),
    element(
      "div",
      { class: "pw-controls" },
      element("label", {}, "Sight of ", sight),
      ...boxes.map((box) => element("label", {}, box, OVERLAYS[box.name])),
    ),
    element(
      "div",
      { class: "pw-help" },
      createKey(),
      element("span", { title: KEYS }, "Keys: Space ← → ↑ ↓ N P"),
    ),
  );

  const listeners = [
    ["tick", followTick],
    ...["speed", "sight", ...Object.keys(OVERLAYS)].map((name) => [name, showSettings]),
  ];
  for (const [name, listener] of listeners) model.on(`change:${name}`, listener);
  const resizing = new ResizeObserver(draw);
  resizing.observe(root);
  showSettings();
  return () => {
    pause();
    resizing.disconnect();
    for (const [name, listener] of listeners) model.off(`change:${name}`, listener);
  };
}

function render({ model, el }) {
  // JupyterLab keeps keys for its own shortcuts unless told otherwise, and typesets text between $s.
  const attributes = { tabindex: 0, "data-lm-suppress-shortcuts": "true" };
  const root = element("div", { class: "pw-player mathjax_ignore tex2jax_ignore", ...attributes });
  let unmount = null;
  let latest = null;

  async function load() {
    const data = (latest = model.get("data"));
    const show = await unpack(data);
    if (data !== latest) return;
    unmount?.();
    if (root.parentNode !== el) el.replaceChildren(root);
    unmount = mount(model, root, show);
  }

  model.on("change:data", load);
  load();
  return () => {
    latest = null;
    model.off("change:data", load);
    unmount?.();
  };
}

export default { render };
