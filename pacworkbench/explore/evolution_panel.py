"""Controls for the GA, a live curve, and a replay of any generation's best."""

import html
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
import numpy as np

from .. import ga
from ..display.player import Player
from ..display.tables import Table, label
from ..engine.rules import PRESETS
from ..errors import InputError, unknown
from ..evolution.evolving import evolve
from ..evolution.results import Evolved
from ..players import REGISTRY, RuleTable
from ..progress import Stopped, checking
from ..seeds import Seeds
from .job import Job
from .kernel_interrupts import on_interrupt
from .live_curve import curve_image, live_curve
from .panel import Panel

_TIME_TO_SHOW = 1.0  # seconds that a stopped run gets for its replays and fresh scores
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


class EvolutionPanel(Panel):
    """Evolves the ghosts' rule table. Keywords set the controls; `results` holds the last run."""

    # Running its cell again replaces a panel on screen, which would leave its run unstoppable.
    _latest: "EvolutionPanel | None" = None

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
        self._job: Job | None = None
        self._search: ga.Evolution | None = None  # the latest run, once it has a generation
        self._activity = ""  # what the job is doing
        self._outcome = ""  # how the latest run ended; empty if it left no results
        self._stop_latest()
        EvolutionPanel._latest = self
        on_interrupt(EvolutionPanel._stop_latest)

        self._run = widgets.Button(description="Run", icon="play", button_style="primary")
        self._stop = widgets.Button(description="Stop", icon="stop", disabled=True)
        self._run.on_click(lambda _: self.start())
        self._stop.on_click(lambda _: self.stop())
        self._score = widgets.Button(description="Watch and score", layout={"display": "none"})
        self._score.on_click(self._pick)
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
            [self.status, self._curve, self.generation, self._score, self._scores],
            layout={"flex": "1 1 320px", "max_width": "520px"},
        )
        top = widgets.Box([left, right], layout={"flex_flow": "row wrap", "grid_gap": "0 20px"})
        super().__init__([top, self._screen])

    def start(self) -> None:
        """Begin a run with the controls' values. The notebook stays free meanwhile."""
        if self._job and self._job.is_running:
            return
        settings = {name: control.value for name, control in self.controls.items()}
        try:
            with checking():
                _evolved(settings)
        except InputError as error:
            return self._complain(error)
        self._settings, self._search, self._outcome = settings, None, ""
        self._activity = f"Generation 0 of {settings['generations']}"
        self.generation.disabled = True
        self.generation.value = 0
        self._curve.value = live_curve(None, settings["generations"])
        self._screen.children = []
        self._begin(self._evolve)

    def stop(self) -> None:
        """End the run now, keeping the generations that it has finished."""
        if self._job and self._job.is_running:
            self._stop.disabled = True
            self._job.stop()

    def wait(self) -> Evolved | None:
        """Block until the run has ended and its generation is shown."""
        if self._job:
            self._job.wait()
        return self.results

    @staticmethod
    def _stop_latest() -> None:
        """A signal handler calls this, so it leaves the widgets to the job's own thread."""
        if EvolutionPanel._latest and (job := EvolutionPanel._latest._job):
            job.stop()

    def _begin(self, work: Callable[[], None]) -> None:
        self._scores.value, self._score.layout.display = "", "none"
        self._set_running(True)
        self._job = Job(work, self._report, self._end)
        self._job.start()

    def _evolve(self) -> None:
        planned = self._settings["generations"]

        def note(search: ga.Evolution) -> bool:
            self._search = search
            self._activity = f"Generation {min(len(search.generations), planned)} of {planned}"
            return False  # the run goes on

        self.results = _evolved(self._settings, note)
        done = len(self.results.history) - 1
        self._outcome = f"{'Finished' if done == planned else 'Stopped'} at generation {done}."
        self.generation.max = self.generation.value = done
        if self._job and self._job.was_stopped:
            self._job.allow(_TIME_TO_SHOW)
        self._watch()

    def _pick(self, change: object) -> None:
        if self._job and not self.generation.disabled:  # else the run itself moves the slider
            self._job.stop()
            self._job.wait()
            self._begin(self._watch)

    def _watch(self) -> None:
        """Everything shown comes from the run's own settings, whatever the controls say now."""
        results, generation = self.results, self.generation.value
        assert results
        picked = sorted({0, generation})
        self._activity = f"Recording generation {generation}"
        try:
            replays = results.replays(generation)[-len(picked) :]
        except Stopped:
            self._screen.children = []  # it showed another generation
            raise
        if self.player:
            self.player.show(*replays)
        else:
            self.player = Player(*replays)
        self._screen.children = [self.player]

        self._activity = "Scoring on fresh seeds"
        scores = results.compare(*map(results.best, picked))
        scores.columns = scores.columns.str.replace("score", "on_fresh_seeds")
        scores.insert(1, "in_training", results.history["best"][picked].to_numpy())
        self._scores.value = Table(scores)._repr_html_()

    def _report(self) -> None:
        assert self._job
        self._draw_curve()
        games = self._job.games
        if self._job.was_stopped:
            waiting = games is None
            self.status.value = "Stopping as soon as compiling ends…" if waiting else "Stopping…"
        elif games is None:
            self.status.value = "Preparing the players. The first run compiles them."
        else:
            played = np.count_nonzero(games["ticks"])
            self.status.value = f"{self._activity}: {played:,} of {len(games):,} games played"

    def _end(self) -> None:
        assert self._job
        self._draw_curve()
        self.status.value = self._outcome or "Stopped before generation 0 was complete."
        if self._job.error:
            self._complain(self._job.error)
        if self._outcome and not self._scores.value:
            self._score.layout.display = None
        self.generation.disabled = not self._outcome
        self._set_running(False)
        self._update_still()

    def _draw_curve(self) -> None:
        history = self._search.history if self._search else None
        picked = self.generation.value if self._outcome else None
        self._curve.value = live_curve(history, self._settings["generations"], picked)

    def _set_running(self, running: bool) -> None:
        for control in (*self.controls.values(), self._run):
            control.disabled = running
        self._stop.disabled = not running

    def _complain(self, error: Exception) -> None:
        self.status.value = f'<b style="color:#D55E00">{html.escape(str(error))}</b>'

    def _still(self) -> str:
        settings = ", ".join(f"{name}={value}" for name, value in self._settings.items())
        caption = f"<p>Evolving the ghosts' rule table with {html.escape(settings)}.</p>"
        if not self._outcome:
            return f"{caption}<p>No generation has been completed.</p>"
        return (
            f"{caption}{curve_image(self._curve.value)}<p>{self._outcome}</p>{self._scores.value}"
        )
