// A person's game. Each tick sends the last arrow pressed; Python answers with that moment.

const TICK = 40; // ms
const MAX_UNANSWERED = 6; // ticks; a busy kernel slows the game, and never plays on unseen
const ARROWS = { ArrowUp: 0, ArrowRight: 1, ArrowDown: 2, ArrowLeft: 3 };
const NEUTRAL = 4;

// What is written on the maze in each phase: a headline, and the keys to press.
const BANNERS = {
  ready: ["Ready", "An arrow key starts. Space pauses."],
  paused: ["Paused", "Space or an arrow key resumes."],
  waiting: ["Waiting for the kernel", "The game goes on when it is free."],
  over: ["Game over", "Enter starts a new game."],
};

function render({ model, el }) {
  const headline = element("b", {});
  const advice = element("span", {});
  const banner = element("div", { class: "pw-banner", role: "status" }, headline, advice);
  const stage = element("div", { class: "pw-stage" }, banner);
  const button = element("button", { tabindex: -1 }, "End game");
  const clock = element("span", { class: "pw-arcade-clock" });
  const note = element("div", { class: "pw-note" });
  const root = element(
    "div",
    { class: "pw-player pw-arcade mathjax_ignore tex2jax_ignore", tabindex: 0 },
    stage,
    element("div", { class: "pw-arcade-controls" }, button, clock),
    note,
  );

  let show, screen; // what Python last sent, and where it is drawn
  let over = false;
  let timer = null; // set while the game runs
  let due; // when the next tick is
  let move = NEUTRAL;
  let unanswered = 0;
  let drawing = Promise.resolve(); // unpacking takes a moment, and moments must stay in order

  const send = (action) => model.send({ action, seed: show?.games[0].seed, move });

  function phase() {
    if (!show) return "waiting";
    if (over) return "over";
    if (timer) return unanswered < MAX_UNANSWERED ? "playing" : "waiting";
    return show.games[0].clock > 1 ? "paused" : "ready";
  }

  function writeBanner() {
    if (phase() === "playing" && root.dataset.phase === "playing") return; // spares the page's layout
    root.dataset.phase = phase();
    const [title, keys] = BANNERS[phase()] ?? ["", ""];
    headline.textContent = title;
    advice.textContent = root.matches(":focus-within") ? keys : `Click here. ${keys}`;
    button.textContent = over ? "New game" : "End game";
  }

  function draw() {
    screen?.draw(1, { sight: PACMAN, hidden: true });
    clock.textContent = show ? `Tick ${number(show.games[0].clock)}` : "";
    writeBanner();
  }

  function tick() {
    if (unanswered < MAX_UNANSWERED) {
      unanswered++;
      send("move");
    } else {
      writeBanner();
    }
    due = Math.max(due + TICK, performance.now() - TICK);
    timer = setTimeout(tick, due - performance.now());
  }

  function resume() {
    due = performance.now();
    tick();
  }

  function halt() {
    clearTimeout(timer);
    timer = null;
  }

  function pause() {
    if (timer) send("pause"); // Python saves the game so far
    halt();
  }

  function endGame() {
    halt();
    send("end");
  }

  async function receive(message, data) {
    const moment = await unpack(data);
    if (message.over || moment.games[0].seed !== show?.games[0].seed) {
      halt();
      move = NEUTRAL;
      unanswered = 0;
    }
    if (Object.keys(moment.boards).length) {
      show = moment;
      screen = createScreen(show, show.games[0]);
      stage.replaceChildren(screen.node, banner);
    } else if (show) {
      Object.assign(show.games[0], moment.games[0]);
    }
    unanswered = Math.max(unanswered - 1, 0);
    over = message.over;
    note.textContent = message.note;
    draw();
  }

  function onMessage(message, [data]) {
    drawing = drawing.then(() => receive(message, data));
  }

  /** Arrows and Space do nothing to a game that is over, as they may still be being pressed. */
  function press(key) {
    if (over) {
      if (key === "Enter") endGame();
    } else if (key in ARROWS) {
      move = ARROWS[key];
      if (!timer) resume();
    } else if (key === " ") {
      if (timer) pause();
      else resume();
    }
  }

  root.onkeydown = (event) => {
    const isOurs = event.key in ARROWS || event.key === " " || event.key === "Enter";
    const isShortcut = event.ctrlKey || event.metaKey || event.altKey || event.shiftKey;
    if (!isOurs || isShortcut) return;
    event.preventDefault();
    event.stopPropagation();
    if (show && !event.repeat) press(event.key);
    writeBanner();
  };
  root.addEventListener("focusin", writeBanner);
  root.addEventListener("focusout", () => {
    pause();
    writeBanner();
  });
  button.onclick = () => {
    endGame();
    root.focus();
  };

  const resizing = new ResizeObserver(draw);
  resizing.observe(root);
  model.on("msg:custom", onMessage);
  el.replaceChildren(root);
  send("look");
  return () => {
    pause();
    resizing.disconnect();
    model.off("msg:custom", onMessage);
  };
}

export default { render };
