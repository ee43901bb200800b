// A person's game. Each tick sends the last arrow pressed; Python answers with that moment.

const TICK = 40; // ms
const MAX_UNANSWERED = 6; // ticks; a busy kernel slows the game, and never plays on unseen
const ARROWS = { ArrowUp: 0, ArrowRight: 1, ArrowDown: 2, ArrowLeft: 3 };
const READY = "Click the maze, then press an arrow key.";

function render({ model, el }) {
  const attributes = { tabindex: 0, "data-lm-suppress-shortcuts": "true", style: "--games: 1" };
  const root = element("div", {
    class: "pw-player pw-arcade mathjax_ignore tex2jax_ignore",
    ...attributes,
  });
  const [note, clock] = [
    element("span", { class: "pw-note" }, READY),
    element("span", { class: "pw-clock" }),
  ];
  const end = element("button", { class: "pw-wide" }, "End game");
  let show, screen, timer, move, due;
  let unanswered = 0;
  let kept = "";
  let drawing = Promise.resolve(); // unpacking takes a moment, and moments must stay in order

  function pause(text) {
    clearTimeout(timer);
    timer = null;
    note.textContent = text;
  }

  function tick() {
    if (unanswered < MAX_UNANSWERED) {
      unanswered++;
      model.send({ seed: show.games[0].seed, move });
    }
    due = Math.max(due + TICK, performance.now() - TICK);
    timer = setTimeout(tick, due - performance.now());
  }

  function draw() {
    screen?.draw(1, { sight: PACMAN, hidden: true });
    clock.textContent = show ? `Tick ${number(show.games[0].clock)}` : "";
  }

  async function begin(data) {
    show = await unpack(data);
    screen = createScreen(show, show.games[0]);
    unanswered = 0;
    pause(`${kept} ${READY}`);
    root.replaceChildren(screen.node, element("div", { class: "pw-controls" }, end, clock), note);
    draw();
  }

  async function advance(data) {
    const moment = await unpack(data);
    Object.assign(show.boards, moment.boards);
    Object.assign(show.games[0], moment.games[0]);
    unanswered = Math.max(unanswered - 1, 0);
    draw();
  }

  function onFrame() {
    const data = model.get("frame");
    drawing = drawing.then(() => begin(data));
  }

  function onMessage(message, buffers) {
    if (message.kept) kept = message.kept;
    else drawing = drawing.then(() => advance(buffers[0]));
  }

  root.onkeydown = (event) => {
    if (!show || !(event.key in ARROWS || event.key === " ")) return;
    event.preventDefault();
    event.stopPropagation();
    if (event.key === " ") return timer && pause("Paused. Press an arrow key.");
    move = ARROWS[event.key];
    if (timer || event.repeat) return; // a key still held from the last game starts nothing
    [kept, due] = ["", performance.now()];
    note.textContent = "Space pauses.";
    tick();
  };
  root.addEventListener("focusout", () => timer && pause(`Paused. ${READY}`));
  end.onclick = () => {
    pause(READY);
    model.send({ seed: show.games[0].seed });
  };

  const resizing = new ResizeObserver(draw);
  resizing.observe(root);
  model.on("change:frame", onFrame);
  model.on("msg:custom", onMessage);
  el.replaceChildren(root);
  onFrame();
  return () => {
    pause("");
    resizing.disconnect();
    model.off("change:frame", onFrame);
    model.off("msg:custom", onMessage);
  };
}

export default { render };
