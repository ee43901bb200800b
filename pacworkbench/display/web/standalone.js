// Starts the players that page.py left beside this script, in a saved page or a notebook.

for (const place of document.currentScript.parentElement.querySelectorAll("[data-replay]")) {
  const { replay, settings, widget } = place.dataset;
  const data = Uint8Array.from(atob(replay), (letter) => letter.charCodeAt(0));
  const remove = showPlayer(place, new Playback(data, JSON.parse(settings)));
  // If the kernel that made this output is running, its widget takes over.
  meetingPlace(widget).playback.then((playback) => {
    remove();
    showPlayer(place, playback);
  });
}
