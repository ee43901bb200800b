// A view of a playback: the screens, the timeline and the controls, fitted to the window.

const NARROWEST_SCREEN = 170; // px; with less room, games go one below another
const WIDE_SCREEN = 500; // px; from here, the reasons go beside the maze

/** Fills `root` with a player of `show`. It follows the playback until `signal` is aborted. */
function mount(root, show, playback, signal) {
  const actions = createActions(show, playback);
  const whys = show.games.map((game) => createWhy(show, game));
  const screens = show.games.map((game, index) => createScreen(show, game, whys[index].node));
  const timeline = createTimeline(show, playback, actions);
  const controls = createControls(show, playback, actions);

  function draw() {
    if (!root.clientWidth) return; // hidden, or its cell has been run again
    const { settings } = playback;
    const overlays = { ...settings, sight: show.characters.indexOf(settings.sight) };
    for (const part of [...whys, timeline, controls]) part.update(playback.tick);
    for (const screen of screens) screen.draw(playback.time, overlays);
  }

  function arrange() {
    const games = show.games.length;
    const room = root.parentElement?.clientWidth;
    if (!room) return;
    const columns = Math.min(games, Math.max(Math.floor(room / NARROWEST_SCREEN), 1));
    root.style.setProperty("--columns", columns);
    root.style.setProperty("--rows", Math.ceil(games / columns));
    root.classList.toggle("pw-several", games > 1);
    root.classList.toggle("pw-beside", playback.settings.why && room / columns >= WIDE_SCREEN);
    timeline.fit();
    draw();
  }

  function showSettings() {
    controls.showSettings(playback.settings);
    for (const why of whys) why.node.hidden = !playback.settings.why;
    arrange();
  }

  root.replaceChildren(
    element("div", { class: "pw-screens" }, ...screens.map((screen) => screen.node)),
    timeline.node,
    controls.node,
    element("div", { class: "pw-help" }, createLegend(), createKeyHelp()),
  );
  takeKeys(root, actions);
  playback.addEventListener("time", draw, { signal });
  playback.addEventListener("settings", showSettings, { signal });
  // Arranging changes the size again, which a browser does not allow while it reports one.
  const resizing = new ResizeObserver(() => requestAnimationFrame(arrange));
  resizing.observe(root);
  resizing.observe(root.parentElement);
  signal.addEventListener("abort", () => resizing.disconnect());
  showSettings();
}

/** Replaces what is in `place` with a player, and returns a function that stops it. */
function showPlayer(place, playback) {
  // Without the last two classes, JupyterLab would typeset any text between $s.
  const classes = "pw-player pw-replays mathjax_ignore tex2jax_ignore";
  const root = element("div", { class: classes, tabindex: 0 });
  let mounted = new AbortController();

  async function showGames() {
    mounted.abort();
    mounted = new AbortController();
    const { signal } = mounted;
    const show = await playback.games();
    if (signal.aborted) return;
    if (root.parentElement !== place) place.replaceChildren(root);
    mount(root, show, playback, signal);
  }

  playback.views.add(root);
  playback.addEventListener("games", showGames);
  showGames();
  return () => {
    playback.views.delete(root);
    playback.removeEventListener("games", showGames);
    mounted.abort();
  };
}
