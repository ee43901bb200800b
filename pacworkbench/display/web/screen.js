// One game's part of the player: its heading, score and maze.

/** An element. Strings among the children become text, never markup. */
function element(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

const number = (value) => value.toLocaleString("en-US");

const nameOf = (name) => (name === "pacman" ? "Pac-Man" : name[0].toUpperCase() + name.slice(1));

/** A cleared context, `width` by `height` units, as large as fits in the canvas's box. */
function freshContext(canvas, width, height) {
  const fit = Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
  const scale = fit * devicePixelRatio;
  const size = [width, height].map((units) => Math.round(units * scale));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  const context = canvas.getContext("2d");
  context.reset();
  context.scale(scale, scale);
  return context;
}

/** `below` are further elements for the cabinet, such as the reasons. */
function createScreen(show, game, ...below) {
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
    fact("Lives", lives),
    fact("Level", level),
  );
  const cabinet = element("div", { class: "pw-cabinet" }, status, canvas, ended, ...below);
  Object.assign(cabinet.style, { background: show.palette.floor, color: show.palette.text });
  const heading = element(
    "div",
    { class: "pw-heading" },
    element("div", { class: "pw-title" }, game.title),
    element("div", { class: "pw-conditions" }, game.conditions),
  );

  function draw(time, overlays) {
    time = Math.min(time, game.ticks);
    const tick = Math.floor(time);
    const context = freshContext(canvas, width, height);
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
  }

  return { node: element("div", { class: "pw-screen" }, heading, cabinet), draw };
}
