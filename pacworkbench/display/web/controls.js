// What a viewer can do, and the buttons, menus and boxes that do it.

const SPEEDS = [0.25, 0.5, 1, 2, 4, 8, 16, 32];
const OVERLAYS = { trails: "Trails", messages: "Messages", beliefs: "Beliefs", why: "Why" };
const ICONS = {
  Play: "M4 2l10 6-10 6z",
  Pause: "M3 2h4v12H3zM9 2h4v12H9z",
  "Step back": "M3 3h2v10H3zM13 3v10L6 8z",
  "Step forward": "M11 3h2v10h-2zM3 3v10l7-5z",
};

function createActions(show, playback) {
  const stops = show.games.flatMap(eventsOf).map((event) => event.stop);
  stops.sort((a, b) => a - b);
  const setSpeed = (speed) => speed && playback.set("speed", speed);

  function goTo(tick) {
    playback.pause();
    playback.seek(Math.min(Math.max(tick, 1), show.ticks));
  }

  function toggle() {
    if (playback.playing) return playback.pause();
    if (playback.tick >= show.ticks) playback.seek(1);
    playback.playUntil(show.ticks);
  }

  return {
    goTo,
    toggle,
    step: (ticks) => goTo(playback.tick + ticks),
    toEnd: () => goTo(show.ticks),
    nextEvent: () => goTo(stops.find((tick) => tick > playback.tick) ?? show.ticks),
    previousEvent: () => goTo(stops.findLast((tick) => tick < playback.tick) ?? 1),
    faster: () => setSpeed(SPEEDS.find((speed) => speed > playback.settings.speed)),
    slower: () => setSpeed(SPEEDS.findLast((speed) => speed < playback.settings.speed)),
  };
}

function labelButton(button, label) {
  if (button.title === label) return; // a new icon under the pointer would lose its click
  button.innerHTML = `<svg viewBox="0 0 16 16"><path d="${ICONS[label]}"/></svg>`;
  button.title = label;
  button.setAttribute("aria-label", label);
}

function createButton(label, onclick) {
  const button = element("button", {});
  labelButton(button, label);
  button.onclick = onclick;
  return button;
}

const option = (value, text) => element("option", { value }, text);

function createControls(show, playback, actions) {
  const play = createButton("Play", actions.toggle);
  const clock = element("span", { class: "pw-clock" });
  clock.style.minWidth = `${6 + 2 * number(show.ticks).length}ch`;
  const speed = element("select", { "aria-label": "Speed" });
  speed.onchange = () => playback.set("speed", Number(speed.value));
  const viewers = show.characters.map((name) => option(name, nameOf(name)));
  const sight = element("select", { "aria-label": "Sight" }, option("", "–"), ...viewers);
  sight.onchange = () => playback.set("sight", sight.value || null);
  sight.disabled = !show.games.some((game) => game.sightRow);
  const boxes = Object.keys(OVERLAYS).map((name) => {
    const box = element("input", { type: "checkbox", name });
    box.onchange = () => playback.set(name, box.checked);
    return box;
  });

  function showSettings(settings) {
    const speeds = [...new Set([...SPEEDS, settings.speed])].sort((a, b) => a - b);
    speed.replaceChildren(...speeds.map((value) => option(value, `${value}×`)));
    speed.value = settings.speed;
    sight.value = settings.sight ?? "";
    for (const box of boxes) box.checked = settings[box.name];
  }

  function update(tick) {
    labelButton(play, playback.playing ? "Pause" : "Play");
    clock.textContent = `Tick ${number(tick)} / ${number(show.ticks)}`;
  }

  const node = element(
    "div",
    { class: "pw-controls" },
    createButton("Step back", () => actions.step(-1)),
    play,
    createButton("Step forward", () => actions.step(1)),
    speed,
    clock,
    element("label", {}, "Sight of ", sight),
    ...boxes.map((box) => element("label", {}, box, OVERLAYS[box.name])),
  );
  return { node, showSettings, update };
}
