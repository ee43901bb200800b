// The slider, with a lane of marked events for each game. Shapes differ as well as colours.

const MARKS = {
  death: { sign: "✕", name: "Death", colour: "#D55E00" },
  power: { sign: "●", name: "Power pill", colour: "#E69F00" },
  ghost: { sign: "▲", name: "Ghost eaten", colour: "#2E93D1" },
};

function createLane(show, game, seek) {
  const share = (tick) => `${(100 * (tick - 1)) / Math.max(show.ticks - 1, 1)}%`;
  const lane = element(
    "div",
    { class: "pw-lane" },
    element("u", { style: `width:${share(game.ticks)}` }),
  );
  for (const kind of ["ghost", "power", "death"]) {
    const { sign, name, colour } = MARKS[kind];
    for (const tick of game.events[kind]) {
      const style = `left:${share(tick)};color:${colour}`;
      const mark = element(
        "span",
        { class: `pw-${kind}`, title: `${name}, tick ${number(tick)}`, style },
        sign,
      );
      mark.onclick = () => seek(stopFor(kind, tick));
      lane.append(mark);
    }
  }
  return lane;
}

/** A death puts everyone back at the start, so the tick before it is the one to look at. */
const stopFor = (kind, tick) => (kind === "death" ? tick - 1 : tick);

/** The ticks of all marked events, in order. */
const eventStops = (show) =>
  show.games
    .flatMap((game) => Object.entries(game.events))
    .flatMap(([kind, ticks]) => ticks.map((tick) => stopFor(kind, tick)))
    .sort((a, b) => a - b);

const createKey = () =>
  element(
    "span",
    { class: "pw-key" },
    ...Object.values(MARKS).map(({ sign, name, colour }) =>
      element("span", {}, element("span", { style: `color:${colour}` }, sign), ` ${name}`),
    ),
  );
