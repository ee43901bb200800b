// Joins a playback to player.py: it obeys Python's commands, and reports what is on screen.

const REPORT_EVERY = 200; // ms, during play

function connect(model) {
  const playback = new Playback(model.get("data"), { tick: 1 });
  let obeyed = 0;
  let reportedAt = 0;

  function report() {
    reportedAt = performance.now();
    model.set("_report", { obeyed, settings: { ...playback.settings, tick: playback.tick } });
    model.save_changes();
  }

  function obey() {
    const commands = Object.entries(model.get("_commands"));
    for (const [name, [number, value]] of commands) if (number > obeyed) playback.set(name, value);
    obeyed = Math.max(obeyed, ...commands.map(([, [number]]) => number));
  }

  obey();
  // After the page is reloaded, the kernel still has the last report.
  const last = model.get("_report");
  if (last.obeyed === obeyed) {
    for (const [name, value] of Object.entries(last.settings)) playback.set(name, value);
  }
  model.on("change:data", () => playback.load(model.get("data")));
  model.on("change:_commands", () => {
    obey();
    report();
  });
  playback.addEventListener("settings", report);
  playback.addEventListener("time", () => {
    if (!playback.playing || performance.now() - reportedAt > REPORT_EVERY) report();
  });
  return playback;
}

export default () => {
  let playback;
  return {
    // This runs once for each widget, even though no cell shows the widget itself.
    initialize({ model }) {
      playback = connect(model);
      meetingPlace(model.get("_id")).leave(playback);
    },
    // This runs where a panel has the widget as a child.
    render: ({ el }) => showPlayer(el, playback),
  };
};
