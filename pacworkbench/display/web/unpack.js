// Reads what payload.py packs. Ticks count from 1.

const ARRAY_TYPES = { u1: Uint8Array, "<u2": Uint16Array, "<i2": Int16Array, "<i4": Int32Array };
const GHOSTS = 4;
const PACMAN = 4;

async function unpack(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const buffer = await new Response(stream).arrayBuffer();
  const length = new DataView(buffer).getUint32(0, true);
  const show = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
  for (const game of show.games) {
    for (const [name, entry] of Object.entries(game.arrays)) {
      const values = new ARRAY_TYPES[entry.type](buffer, 4 + length + entry.start, entry.length);
      if (entry.delta) for (let i = 1; i < values.length; i++) values[i] += values[i - 1];
      game[name] = values;
    }
  }
  show.ticks = Math.max(...show.games.map((game) => game.ticks));
  return show;
}

/** A character's entry, after a tick, in one of the game's arrays. */
const entryOf = (game, array, who, tick) => array[who * game.ticks + tick - 1];

const hasBit = (bytes, start, bit) => (bytes[start + (bit >> 3)] >> (bit & 7)) & 1;

const boardAt = (show, game, tick) => show.boards[game.mazeIds[game.maze[tick - 1]]];

const inLair = (show, game, who, tick) =>
  entryOf(game, game.node, who, tick) === boardAt(show, game, tick).nodes.length - 1;

/** Where a character is drawn after a tick. */
function placeOf(show, game, who, tick) {
  const board = boardAt(show, game, tick);
  if (who !== PACMAN && inLair(show, game, who, tick)) return board.seats[who];
  return board.nodes[entryOf(game, game.node, who, tick)];
}

/** The messages under way at a time, which may lie between ticks. */
function messagesAt(game, time) {
  const LONGEST_JOURNEY = 3;
  let [low, high] = [0, game.messageSent.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (game.messageSent[middle] < time - LONGEST_JOURNEY) low = middle + 1;
    else high = middle;
  }
  const found = [];
  for (let i = low; game.messageSent[i] < time; i++) {
    const route = game.messageRoute[i];
    const progress = (time - game.messageSent[i]) / game.messageTakes[i];
    if (progress > 1) continue;
    found.push({ sender: route >> 2, recipient: route & 3, progress });
  }
  return found;
}
