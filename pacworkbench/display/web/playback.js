// Where a player is in its games, and how it is set. Every view of one player shares a playback.

const TICKS_PER_SECOND = 25;

/** Sends the events "games", "settings" and "time" when those change. */
class Playback extends EventTarget {
  views = new Set(); // the elements that show it
  #frame = null; // the requested animation frame, while playing

  constructor(data, { tick, ...settings }) {
    super();
    this.time = tick; // between ticks while playing
    this.settings = settings;
    this.load(data);
  }

  get playing() {
    return this.#frame !== null;
  }

  get tick() {
    return Math.floor(this.time);
  }

  #announce(name) {
    this.dispatchEvent(new Event(name));
  }

  /** Keeps packed games. They are unpacked when a view first asks for them. */
  load(data) {
    this.pause();
    this.data = data;
    this.unpacked = null;
    this.#announce("games");
  }

  games() {
    return (this.unpacked ??= unpack(this.data));
  }

  set(name, value) {
    if (name === "tick") return this.seek(value);
    this.settings[name] = value;
    this.#announce("settings");
  }

  seek(tick) {
    this.time = tick;
    this.#announce("time");
  }

  pause() {
    cancelAnimationFrame(this.#frame);
    this.#frame = null;
    this.seek(this.tick);
  }

  playUntil(lastTick) {
    let before = null;
    const advance = (now) => {
      // A hidden tab gets no frames; it resumes where it was.
      const seconds = Math.min((now - (before ?? now)) / 1000, 0.25);
      before = now;
      this.#frame = requestAnimationFrame(advance);
      this.seek(Math.min(this.time + seconds * TICKS_PER_SECOND * this.settings.speed, lastTick));
      const watched = [...this.views].some((view) => view.isConnected);
      if (this.time === lastTick || !watched) this.pause();
    };
    this.#frame = requestAnimationFrame(advance);
  }
}

/** Where a widget leaves its playback for the outputs that show it. Either may come first. */
function meetingPlace(widgetId) {
  const places = (window.pacworkbenchPlaybacks ??= new Map());
  if (!places.has(widgetId)) {
    const place = {};
    place.playback = new Promise((resolve) => (place.leave = resolve));
    places.set(widgetId, place);
  }
  return places.get(widgetId);
}
