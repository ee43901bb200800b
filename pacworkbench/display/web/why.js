// What last moved each character. causes.py has worked out the words.

const NO_CAUSE = -1;

/** A character's latest cause, and how many ticks ago that was. */
function latestCause(game, who, tick) {
  for (let then = tick; then >= 1; then--) {
    const cause = entryOf(game, game.cause, who, then);
    if (cause !== NO_CAUSE) return { text: game.causeTexts[cause], age: tick - then };
  }
  return { text: "–", age: 0 };
}

/** The tick at which the characters' latest causes are longest together. */
function wordiestTick(show, game) {
  const lengths = show.characters.map(() => 0);
  let wordiest = { tick: 1, total: 0 };
  for (let tick = 1; tick <= game.ticks; tick++) {
    for (const who of lengths.keys()) {
      const cause = entryOf(game, game.cause, who, tick);
      if (cause !== NO_CAUSE) lengths[who] = game.causeTexts[cause].length;
    }
    const total = lengths.reduce((sum, length) => sum + length);
    if (total > wordiest.total) wordiest = { tick, total };
  }
  return wordiest.tick;
}

const ticksAgo = (age) => (age ? `${number(age)} ${age === 1 ? "tick" : "ticks"} ago` : "");

function createCauseRow(show, game, who) {
  const colour = show.palette.characters[who];
  const name = element("b", { style: `color:${colour}` }, nameOf(show.characters[who]));
  const reason = element("span", { class: "pw-reason" });
  const age = element("small", {});

  function update(tick) {
    const cause = latestCause(game, who, tick);
    reason.textContent = cause.text;
    age.textContent = ticksAgo(cause.age);
  }

  return { node: element("div", { class: "pw-cause" }, name, " ", reason, " ", age), update };
}

function createWhy(show, game) {
  const pacmanFirst = [PACMAN, ...Array(GHOSTS).keys()];
  const rows = pacmanFirst.map((who) => createCauseRow(show, game, who));
  const list = element("div", {}, ...rows.map((row) => row.node));
  // The list keeps room for its longest text, so that the maze and controls stay put during play.
  const wordiest = wordiestTick(show, game);
  const longest = pacmanFirst.map(
    (who) =>
      `${nameOf(show.characters[who])} ${latestCause(game, who, wordiest).text} ${ticksAgo(100)}`,
  );
  const causes = element("div", { class: "pw-causes", "data-room": longest.join("\n") }, list);
  const node = element("div", { class: "pw-why" }, causes);
  const comparison = game.comparisons.ticks && createComparison(game.comparisons);
  if (comparison) node.append(comparison.node);

  function update(tick) {
    tick = Math.min(tick, game.ticks);
    for (const row of rows) row.update(tick);
    comparison?.update(tick);
  }

  return { node, update };
}
