"""Controls for the GA, a live curve, and a replay of any generation's best."""

import html
import threading
import time
from typing import Any

import ipywidgets as widgets

from .. import ga
from ..display.player import Player
from ..display.tables import Table, label
from ..engine.rules import PRESETS
from ..errors import InputError, unknown
from ..evolution.evolving import evolve
from ..evolution.results import Evolved
from ..players import REGISTRY, RuleTable
from ..progress import checking
from ..seeds import Seeds
from .live_curve import live_curve

_REDRAW_EVERY = 0.1  # seconds
_CHOICES = {
    "pacman": list(REGISTRY["pacman"]),
    "rules": list(PRESETS),
    "selection": ["tournament", "ranking", "inverse_proportional"],
    "crossover": ["uniform", "one_point", "two_point"],
    "mutation": ["uniform", "in_order", "one_gene"],
}
# They learn within seconds.
_DEFAULTS: dict[str, Any] = {
    "pacman": "po_pacman",
    "rules": "cig2017",
    "generations": 25,
    "population": 100,
    "games_per_individual": 20,
    "selection": "tournament",
    "crossover": "uniform",
    "crossover_rate": 0.9,
    "mutation": "uniform",
    "mutation_rate": 0.005,
    "elites": 0,
    "seed": 1,
}


def _evolved(settings: dict[str, Any], stop: ga.evolution.Condition | None = None) -> Evolved:
    operators = {name: settings[name] for name in settings if name in ga.Algorithm.model_fields}
    return evolve(
        RuleTable.random(0),
        settings["pacman"],
        optimiser=ga.Algorithm(goal="min", children=1, **operators),
        generations=settings["generations"],
        games=settings["games_per_individual"],
        start="random",
        champion="last",
        fresh_games=1_000,
        stop=stop,
        seed=Seeds(settings["seed"]),
        rules=settings["rules"],
        progress=False,
    )


def _control(name: str, value: Any) -> Any:
    options = {
        "value": value,
        "description": "Pac-Man" if name == "pacman" else label(name),
        "style": {"description_width": "150px"},
        "layout": {"width": "320px"},
    }
    if name in _CHOICES:
        return widgets.Dropdown(options=_CHOICES[name], **options)
    return (
        widgets.FloatText(step=0.005, **options) if "rate" in name else widgets.IntText(**options)
    )


class EvolutionPanel(widgets.VBox):
    """Evolves the ghosts' rule table. Keywords set the controls; `results` holds the last run."""

    # Running its cell again replaces a panel on screen, which would leave its run unstoppable.
    _latest_stop = threading.Event()

    def __init__(self, **settings: Any) -> None:
        for name, value in settings.items():
            if name not in _DEFAULTS:
                raise unknown("parameter", name, _DEFAULTS)
            if value not in _CHOICES.get(name, [value]):
                raise InputError(f"{name}: the panel cannot show {value!r}; use pw.evolve for that")
        self._settings = values = _DEFAULTS | settings  # of the latest run
        with checking():
            _evolved(values)
        self.controls = {name: _control(name, value) for name, value in values.items()}
        self.results: Evolved | None = None
        self.player: Player | None = None
        self._thread = threading.Thread()
        self._latest_stop.set()
        self._stopping = EvolutionPanel._latest_stop = threading.Event()

        self._run = widgets.Button(description="Run", icon="play", button_style="primary")
        self._stop = widgets.Button(description="Stop", icon="stop", disabled=True)
        self._run.on_click(lambda _: self.start())
        self._stop.on_click(lambda _: self.stop())
        self.status = widgets.HTML("Lower scores are better for the ghosts.")
        self._curve = widgets.HTML(live_curve(None, values["generations"]))
        self.generation = widgets.IntSlider(
            description="Watch generation",
            max=0,
            disabled=True,
            continuous_update=False,
            style={"description_width": "initial"},
            layout={"width": "98%"},
        )
        self.generation.observe(self._pick, "value")
        self._scores, self._screen = widgets.HTML(), widgets.VBox()

        buttons = widgets.HBox([self._run, self._stop])
        left = widgets.VBox([*self.controls.values(), buttons], layout={"flex": "none"})
        right = widgets.VBox(
            [self._curve, self.status, self.generation, self._scores],
            layout={"flex": "1 1 320px", "max_width": "520px"},
        )
        top = widgets.Box([left, right], layout={"flex_flow": "row wrap", "grid_gap": "0 20px"})
        super().__init__([top, self._screen])

    def start(self) -> None:
        """Begin a run with the controls' values. The notebook stays free meanwhile."""
        if self._thread.is_alive():
            return
        settings = {name: control.value for name, control in self.controls.items()}
        try:
            with checking():
                _evolved(settings)
        except InputError as error:
            return self._complain(error)
        self._settings = settings
        self._stopping.clear()
        self._set_running(True)
        self._scores.value, self._screen.children = "", []
        self._curve.value = live_curve(None, settings["generations"])
        self.status.value = "Starting. The first run compiles for a few seconds."
        self._thread = threading.Thread(target=self._evolve, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """End the run after the generation under way, keeping what it has done."""
        self._stopping.set()

    def wait(self) -> Evolved | None:
        """Block until the run has ended."""
        if self._thread.is_alive():
            self._thread.join()
        return self.results

    def _evolve(self) -> None:
        planned, drawn = self._settings["generations"], 0.0

        def draw_or_stop(run: ga.Evolution) -> bool:
            nonlocal drawn
            if time.monotonic() - drawn > _REDRAW_EVERY:
                self._curve.value = live_curve(run.history, planned)
                self.status.value = f"Generation {len(run.generations) - 1} of {planned}"
                drawn = time.monotonic()
            return self._stopping.is_set()

        try:
            self.results = _evolved(self._settings, draw_or_stop)
            self.generation.max = self.generation.value = done = len(self.results.history) - 1
            self._watch()
            verb = "Finished" if done == planned else "Stopped"
            self.status.value = f"{verb} at generation {done}."
            self.generation.disabled = False
        except Exception as error:  # a thread has no cell to show it in
            self._complain(error)
            raise
        finally:
            self._set_running(False)

    def _pick(self, change: object) -> None:
        if not self.generation.disabled:  # else the run itself is moving the slider
            self._watch()

    def _watch(self) -> None:
        """Everything shown comes from the run's own settings, whatever the controls say now."""
        results, generation = self.results, self.generation.value
        assert results
        self._curve.value = live_curve(results.history, self._settings["generations"], generation)
        picked = sorted({0, generation})
        scores = results.compare(*map(results.best, picked))
        scores.columns = scores.columns.str.replace("score", "on_fresh_seeds")
        scores.insert(1, "in_training", results.history["best"][picked].to_numpy())
        self._scores.value = Table(scores)._repr_html_()
        replays = results.replays(generation)[-len(picked) :]
        if self.player:
            self.player.show(*replays)
        else:
            self.player = Player(*replays)
        self._screen.children = [self.player]

    def _set_running(self, running: bool) -> None:
        for control in (*self.controls.values(), self._run):
            control.disabled = running
        self._stop.disabled = not running
        self.generation.disabled |= running

    def _complain(self, error: Exception) -> None:
        self.status.value = f'<b style="color:#D55E00">{html.escape(str(error))}</b>'
