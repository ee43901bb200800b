// One game's part of the player: its heading, canvas, score and reasons.

/** An element. Strings among the children become text, never markup. */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const number = (value) => value.toLocaleString("en-US");

const nameOf = (name) => (name === "pacman" ? "Pac-Man" : name[0].toUpperCase() + name.slice(1));

/** A cleared context with one canvas pixel for each of the screen's, `width` units wide. */
function freshContext(canvas, width) {
  const size = [canvas.clientWidth, canvas.clientHeight].map((v) =>
    Math.round(v * devicePixelRatio),
  );
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(canvas.width / width, canvas.width / width);
  return context;
}

function reasonRow(show, who) {
  const dot = element("i", { style: `background:${show.palette.characters[who]}` });
  const [text, age] = [element("span", { class: "pw-reason" }), element("small", {})];
  return {
    text,
    age,
    row: element("div", {}, dot, element("b", {}, nameOf(show.characters[who])), text, age),
  };
}

function createScreen(show, game) {
  const sizeOf = ({ bounds: [left, top, right, bottom] }) => [right - left + 2, bottom - top + 2];
  const sizes = [...new Set(game.maze)].map((maze) => sizeOf(show.boards[game.mazeIds[maze]]));
  const [width, height] = [0, 1].map((axis) => Math.max(...sizes.map((size) => size[axis])));
  const canvas = element("canvas", { role: "img", "aria-label": game.title });
  canvas.style.aspectRatio = `${width} / ${height}`;
  const [score, lives, level] = ["score", "lives", "level"].map((c) =>
    element("b", { class: `pw-${c}` }),
  );
  const ended = element("span", { class: "pw-ended" });
  const fact = (name, value) => element("span", {}, `${name} `, value);
  const status = element(
    "div",
    { class: "pw-status" },
    fact("Score", score),
    ended,
    fact("Lives", lives),
    fact("Level", level),
  );
  const rows = show.characters.map((_, who) => reasonRow(show, who));
  const why = element(
    "div",
    { class: "pw-why" },
    rows[PACMAN].row,
    ...rows.slice(0, GHOSTS).map((r) => r.row),
  );
  const comparison = game.comparisons.ticks && createComparison(game.comparisons);
  if (comparison) why.append(comparison.node);
  const cabinet = element("div", { class: "pw-cabinet" }, status, canvas, why);
  Object.assign(cabinet.style, { background: show.palette.floor, color: show.palette.text });
  const heading = element(
    "div",
    { class: "pw-heading" },
    element("div", { class: "pw-title" }, game.title),
    element("div", { class: "pw-conditions" }, game.conditions),
  );

  function explain(tick) {
    comparison?.update(tick);
    rows.forEach(({ text, age }, who) => {
      const reason = latestReason(show, game, who, tick);
      text.textContent = reason?.text ?? (inLair(show, game, who, tick) ? "in the lair" : "–");
      text.title = text.textContent;
      const ago = reason ? tick - reason.tick : 0;
      age.textContent = ago ? `${number(ago)} ${ago === 1 ? "tick" : "ticks"} ago` : "";
    });
  }

  function draw(time, overlays) {
    time = Math.min(time, game.ticks);
    const tick = Math.floor(time);
    const context = freshContext(canvas, width);
    const board = boardAt(show, game, tick);
    const [[left, top, right, bottom], [across, down]] = [board.bounds, sizeOf(board)];
    const zoom = Math.min(width / across, height / down);
    context.translate(width / 2, height / 2);
    context.scale(zoom, zoom);
    context.translate(-(left + right) / 2, -(top + bottom) / 2);
    drawGame(context, show, game, time, overlays);
    score.textContent = number(game.score[tick - 1]);
    lives.textContent = game.lives[tick - 1];
    level.textContent = game.level[tick - 1] + 1;
    ended.textContent = tick === game.ticks && !show.live ? "Game over" : "";
    why.hidden = !overlays.why;
    if (overlays.why) explain(tick);
  }

  return { node: element("div", { class: "pw-screen" }, heading, cabinet), draw };
}
