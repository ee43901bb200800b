// Starts the players of a saved page, each with a stand-in for anywidget's model.

for (const el of document.querySelectorAll("[data-replay]")) {
  const data = Uint8Array.from(atob(el.dataset.replay), (letter) => letter.charCodeAt(0));
  const state = { ...JSON.parse(el.dataset.settings), data };
  const events = new EventTarget();
  const model = {
    get: (name) => state[name],
    set(name, value) {
      state[name] = value;
      events.dispatchEvent(new Event(`change:${name}`));
    },
    save_changes() {},
    on: (event, listener) => events.addEventListener(event, listener),
    off: (event, listener) => events.removeEventListener(event, listener),
  };
  render({ model, el });
}
