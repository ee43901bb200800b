// Draws a game on a canvas whose units are the maze's steps.

const HEADINGS = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
  [0, 0],
];
const TRAIL_TICKS = 80;

function outlinePath(outlines) {
  const path = new Path2D();
  for (const points of outlines) {
    points.forEach(([x, y], i) => (i ? path.lineTo(x, y) : path.moveTo(x, y)));
    path.closePath();
  }
  return path;
}

function disc(context, x, y, radius, colour) {
  context.fillStyle = colour;
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.fill();
}

function ring(context, x, y, radius, colour) {
  Object.assign(context, { strokeStyle: colour, lineWidth: 0.5 });
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  context.stroke();
}

function line(context, [x1, y1], [x2, y2], width, colour) {
  Object.assign(context, { strokeStyle: colour, lineWidth: width });
  context.beginPath();
  context.moveTo(x1, y1);
  context.lineTo(x2, y2);
  context.stroke();
}

const adjacent = (a, b) => Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) <= 1;

const between = (a, b, share) => [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share];

/** A place that glides from one tick to the next, except through a tunnel or to the lair. */
function glidingPlace(show, game, who, time) {
  const tick = Math.floor(time);
  const [now, next] = [tick, Math.min(tick + 1, game.ticks)].map((t) =>
    placeOf(show, game, who, t),
  );
  return adjacent(now, next) ? between(now, next, time - tick) : now;
}

function drawWalls(context, palette, board) {
  board.path ??= outlinePath(board.walls);
  Object.assign(context, { fillStyle: palette.wall, strokeStyle: palette.edge, lineWidth: 0.45 });
  context.fill(board.path, "evenodd");
  context.stroke(board.path);
}

/** Lights what `who` can see, and returns a test for nodes. */
function drawSight(context, show, game, who, tick) {
  const start = entryOf(game, game.sightRow, who, tick) * game.sightBytes;
  const sees = (node) => hasBit(game.sightSets, start, node);
  const { nodes } = boardAt(show, game, tick);
  context.beginPath();
  for (let node = 0; node < nodes.length - 1; node++) {
    if (sees(node)) context.rect(nodes[node][0] - 3.5, nodes[node][1] - 3.5, 7, 7);
  }
  context.fillStyle = `${show.palette.characters[who]}40`;
  context.fill();
  return sees;
}

function drawPills(context, show, game, tick, opacity) {
  const board = boardAt(show, game, tick);
  const start = ((tick - 1) * game.pills.length) / game.ticks;
  board.pill_nodes.forEach((node, pill) => {
    if (!hasBit(game.pills, start, pill)) return;
    context.globalAlpha = opacity(node);
    disc(
      context,
      ...board.nodes[node],
      pill < board.ordinary_pills ? 0.55 : 1.7,
      show.palette.pill,
    );
  });
}

function drawTrail(context, show, game, who, tick) {
  for (let then = tick; then > Math.max(1, tick - TRAIL_TICKS); then--) {
    if (game.level[then - 2] !== game.level[tick - 1]) break;
    // Each trail keeps to its own lane, so that none hides another.
    const lane = (who - 2) * 0.7;
    const [a, b] = [then, then - 1].map((t) => placeOf(show, game, who, t).map((v) => v + lane));
    context.globalAlpha = 0.9 * (1 - (tick - then) / TRAIL_TICKS);
    if (Math.abs(a[0] - b[0]) + Math.abs(a[1] - b[1]) < 1.01) {
      line(context, a, b, 0.7, show.palette.characters[who]);
    }
  }
}

function drawMessage(context, show, places, { sender, recipient, progress }) {
  const colour = show.palette.characters[sender];
  context.globalAlpha = 0.25;
  line(context, places[sender], places[recipient], 0.3, colour);
  context.globalAlpha = 1;
  const [x, y] = between(places[sender], places[recipient], 0.1 + 0.75 * progress);
  context.fillStyle = colour;
  context.fillRect(x - 1.3, y - 0.9, 2.6, 1.8);
  for (const side of [-1.3, 1.3])
    line(context, [x + side, y - 0.9], [x, y + 0.2], 0.25, show.palette.floor);
}

/** Where unseen characters are thought to be after a tick. Marks add up where many agree.
 Pac-Man's mark is a ring, which shows around her when the ghosts are right. */
function drawBeliefs(context, show, game, tick) {
  const { nodes } = boardAt(show, game, tick);
  for (let i = game.beliefStart[tick]; i < game.beliefStart[tick + 1]; i++) {
    const place = nodes[game.beliefNode[i]];
    if (!place) continue;
    const who = game.beliefWho[i];
    const colour = show.palette.characters[who];
    context.globalAlpha = who === PACMAN ? 0.5 : 0.22;
    if (who === PACMAN) ring(context, ...place, show.radius + 0.9, colour);
    else disc(context, ...place, 1.8, colour);
  }
}

function drawFruit(context, palette, [x, y]) {
  for (const side of [-1.2, 1.2]) {
    line(context, [x + side, y + 0.8], [x + 0.6, y - 2.4], 0.4, palette.stalk);
    disc(context, x + side, y + 1, 1.3, palette.fruit);
  }
}

function drawPacman(context, show, move, time) {
  const gape = 0.15 + 0.2 * Math.abs((time % 6) - 3);
  context.rotate(((Math.min(move, 3) - 1) * Math.PI) / 2);
  context.beginPath();
  context.moveTo(-0.6, 0);
  context.arc(0, 0, show.radius, gape, -gape);
  context.fill();
}

function drawGhost(context, show, move, edible) {
  show.ghostPath ??= outlinePath([show.ghostOutline]);
  context.fill(show.ghostPath);
  const [dx, dy] = HEADINGS[move];
  for (const x of [-1.1, 1.1]) {
    if (!edible) disc(context, x, -0.6, 0.9, "white");
    if (!edible) disc(context, x + 0.4 * dx, -0.6 + 0.4 * dy, 0.45, show.palette.wall);
    else disc(context, x, -0.7, 0.5, "#FF9E8A");
  }
  for (let i = 0; edible && i < 6; i++) {
    const tooth = (n) => [-1.8 + 0.6 * n, 1.2 - 0.6 * (n % 2)];
    line(context, tooth(i), tooth(i + 1), 0.3, "#FF9E8A");
  }
}

/** `time` may lie between ticks; `overlays` has sight (a character's number), trails, messages,
 beliefs and hidden: whether what is out of sight is left out, or only dimmed. */
function drawGame(context, show, game, time, overlays) {
  const tick = Math.floor(time);
  const everyone = show.characters.map((_, who) => who);
  const places = everyone.map((who) => glidingPlace(show, game, who, time));
  const row =
    overlays.sight >= 0 && game.sightRow && entryOf(game, game.sightRow, overlays.sight, tick);
  const looking = overlays.hidden ? row > 0 : Number.isInteger(row); // row 0 is full sight
  const sees = looking ? drawSight(context, show, game, overlays.sight, tick) : () => true;
  const opacity = (node) => (sees(node) ? 1 : overlays.hidden ? 0 : 0.33);
  drawWalls(context, show.palette, boardAt(show, game, tick));
  if (overlays.trails) for (const who of everyone) drawTrail(context, show, game, who, tick);
  drawPills(context, show, game, tick, opacity);
  if (overlays.beliefs) drawBeliefs(context, show, game, tick);
  const fruit = game.fruit[tick - 1];
  if (fruit >= 0) {
    context.globalAlpha = opacity(fruit);
    drawFruit(context, show.palette, boardAt(show, game, tick).nodes[fruit]);
  }
  if (overlays.messages)
    for (const m of messagesAt(game, time)) drawMessage(context, show, places, m);
  for (const who of everyone.reverse()) {
    const [look, move] = [game.look, game.move].map((array) => entryOf(game, array, who, tick));
    if (look >= show.palette.characters.length) continue; // it takes no part
    const waiting = inLair(show, game, who, tick) && !boardAt(show, game, tick).housed;
    context.save();
    context.globalAlpha = Math.min(
      opacity(entryOf(game, game.node, who, tick)),
      waiting ? show.faint : 1,
    );
    context.translate(...places[who]);
    context.fillStyle = show.palette.characters[look];
    if (who === PACMAN) drawPacman(context, show, move, show.live ? game.clock : time);
    else drawGhost(context, show, move, look !== who);
    context.restore();
  }
}
