// The slider, with a lane of marked events for each game. Shapes differ as well as colours.

// In order of importance.
const MARKS = {
  death: { sign: "✕", name: "Death", colour: "#D55E00" },
  power: { sign: "●", name: "Power pill", colour: "#E69F00" },
  ghost: { sign: "▲", name: "Ghost eaten", colour: "#2E93D1" },
  reversal: { sign: "◆", name: "Chance reversal", colour: "#CC79A7" },
};
const MARK_WIDTH = 18; // px

/** A game's events in order. A death resets the maze, so its stop is the tick before. */
function eventsOf(game) {
  const events = Object.entries(game.events).flatMap(([kind, ticks]) =>
    ticks.map((tick) => ({ kind, tick, stop: kind === "death" ? tick - 1 : tick })),
  );
  return events.sort((a, b) => a.stop - b.stop);
}

/** Groups of events, each starting at least `gap` ticks after the one before. */
function crowdsOf(events, gap) {
  const crowds = [];
  for (const event of events) {
    const crowd = crowds.at(-1);
    if (crowd && event.stop - crowd[0].stop < gap) crowd.push(event);
    else crowds.push([event]);
  }
  return crowds;
}

/** Events that would overlap share a mark, and each click on it goes to the next of them. */
function createMark(crowd, playback, actions) {
  const kind = Object.keys(MARKS).find((kind) => crowd.some((event) => event.kind === kind));
  const names = crowd.map((event) => `${MARKS[event.kind].name}, tick ${number(event.tick)}`);
  const mark = element("span", { class: `pw-${kind}`, title: names.join("\n") }, MARKS[kind].sign);
  if (crowd.length > 1) mark.append(element("sup", {}, crowd.length));
  mark.style.color = MARKS[kind].colour;
  mark.onclick = () => {
    const current = crowd.findLastIndex((event) => event.stop === playback.tick);
    actions.goTo(crowd[(current + 1) % crowd.length].stop);
  };
  return mark;
}

function createLane(show, game, playback, actions) {
  const share = (tick) => `${(100 * (tick - 1)) / Math.max(show.ticks - 1, 1)}%`;
  const line = element("u", { style: `width:${share(game.ticks)}` });
  const node = element("div", { class: "pw-lane" });
  let markedWidth = null;

  function fit() {
    if (node.clientWidth === markedWidth) return;
    markedWidth = node.clientWidth;
    node.replaceChildren(line);
    for (const crowd of crowdsOf(eventsOf(game), (show.ticks * MARK_WIDTH) / markedWidth)) {
      const mark = createMark(crowd, playback, actions);
      mark.style.left = share(crowd[0].stop);
      node.append(mark);
    }
  }

  return { node, fit };
}

function createTimeline(show, playback, actions) {
  const node = element("div", { class: "pw-timeline" });
  const lanes = show.games.map((game, index) => {
    const name = show.games.length > 1 ? `${index + 1}. ${game.title}` : "Events";
    const lane = createLane(show, game, playback, actions);
    node.append(element("span", { class: "pw-lane-name", title: name }, name), lane.node);
    return lane;
  });
  const slider = element("input", { type: "range", min: 1, max: show.ticks, "aria-label": "Tick" });
  slider.oninput = () => playback.seek(slider.valueAsNumber);
  node.append(slider);
  return {
    node,
    fit: () => lanes.forEach((lane) => lane.fit()),
    update: (tick) => (slider.value = tick),
  };
}

function createLegend() {
  const entries = Object.values(MARKS).map(({ sign, name, colour }) =>
    element("span", {}, element("span", { style: `color:${colour}` }, sign), ` ${name}`),
  );
  return element("span", { class: "pw-key" }, ...entries);
}
