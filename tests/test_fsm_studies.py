import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pacworkbench as pw
from pacworkbench.statistics import factorial_anova
from pacworkbench.studies import FactorialStudy, OperatorsStudy
from pacworkbench.studies.fsm_factorial import ELIMINATION, PAPER, TOP, FactorialResults
from pacworkbench.studies.fsm_operators import OperatorsResults, _verdict
from pacworkbench.studies.fsm_published import ROLES, WINNERS
from pacworkbench.studies.study import Purpose

SMALL = {"population": 6, "generations": 5, "games_per_individual": 2, "fresh_games": 4}


@pytest.fixture(scope="module")
def results():
    return OperatorsStudy(**SMALL, repeats=2, final_games=10).run()


def test_the_papers_eleven_runs_and_seven_figures(results):
    assert len(results.runs[ROLES].drop_duplicates()) == 11
    assert [list(curves.operator.unique()) for _, curves in results.figures()] == [
        ["worst", "random"],
        ["tournament", "parents"],
        ["interchange"],
        ["one_point", "multi_point"],
        ["plain", "blx"],
        ["arithmetic"],
        ["tournament"],
    ]
    assert results.study.stages()["selection"][-1] == WINNERS
    assert results.history.evaluations.max() == 6 + 5 * 2


def test_a_run_depends_on_neither_workers_nor_its_company(results):
    alone = FactorialStudy(**SMALL, workers=1).run_combinations([WINNERS], range(1, 2))[0]
    pd.testing.assert_frame_equal(alone, results.runs[-1:].reset_index(drop=True))


def test_champions_are_scaled_and_scored_on_fresh_seeds(results):
    run, study = results.runs.iloc[-1], results.study
    machine = pw.StateMachine(*run.iloc[-4:])
    assert 1 < max(machine.thresholds.values()) <= 100
    seeds = study.game_seeds(Purpose.FRESH, 4, run["repeat"])
    assert pw.play(machine, "starter", seeds=seeds, rules="classic").score.mean() == run.fresh
    chosen_on = {seed for r in range(2) for seed in study.game_seeds(Purpose.FRESH, 4, r)}
    assert not chosen_on & set(results.final_games().seed)


def test_a_users_own_operator_and_options_take_part():
    def midpoint(rng, first, second):
        return (first + second) / 2, (first + second) / 2

    study = OperatorsStudy(**SMALL, repeats=1, crossover=[midpoint, {"name": "blx", "alpha": 0.1}])
    stage = study.run().table().query("stage == 'crossover'")
    assert stage.operator.tolist() == ["midpoint", "blx(alpha=0.1)", "uniform", "plain"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"crossover": ["plane"]}, "crossover: unknown operator 'plane' .did you mean 'plain'"),
        ({"selection": "inverse_proportional"}, "selection: inverse_proportional minimises"),
        ({"crossover": [{"name": "multi_point", "points": 4}]}, "at least 5 genes"),
        ({"offspring": 101}, "offspring: should be at most 100"),
        ({"rules": "cig2017"}, "needs full sight"),
        ({"paper_chromosome": [1, 2]}, "paper_chromosome: "),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(pw.InputError, match=message):
        OperatorsStudy(**parameters)


@pytest.mark.parametrize(
    ("leads", "verdict"),
    [((9, 5), "confirmed"), ((9, 0), "undecided"), ((9, -5), "contradicted")],
)
def test_stage_verdict(leads, verdict):
    noise = np.array([-1, 1, -1, 1, 0])
    found = _verdict(pd.DataFrame({"a": leads[0] + noise, "b": leads[1] + noise}))
    assert (found["verdict"], found["rival"], found["lead"]) == (verdict, "b", leads[1])


@pytest.mark.parametrize(
    ("mean", "best", "verdicts"),
    [(150, 62, ["confirmed"] * 2), (50, 90, ["contradicted"] * 2), (100, 50, ["undecided"] * 2)],
)
def test_gain_verdicts(mean, best, verdicts):
    percent = np.repeat([mean, best], 3) + np.tile([-1.0, 0, 1], 2)
    gains = pd.DataFrame({"fitness": np.repeat(["mean", "best"], 3), "training_percent": percent})
    results = OperatorsResults(None, None, None, gains.assign(fresh_percent=0.0))
    assert results.gain_verdicts().verdict.tolist() == verdicts


def test_anova_of_two_levels_is_the_paired_t_test():
    values = np.random.default_rng(1).normal(size=(2, 2, 8))
    index = pd.MultiIndex.from_product(
        [["x", "y"], ["u", "v"], range(8)], names=["a", "b", "repeat"]
    )
    frame = (
        pd.Series(values.ravel(), index, name="score").reset_index().sample(frac=1, random_state=1)
    )
    contrasts = [values.mean(1), values.mean(0), values[:, 0] - values[:, 1]]
    table = factorial_anova(frame, ["a", "b"], "score")
    assert table.effect.tolist() == ["a", "b", "a × b"]
    assert table.p.tolist() == pytest.approx([stats.ttest_rel(*pair).pvalue for pair in contrasts])


def test_the_factorial_finds_a_planted_interaction_that_misleads_the_elimination():
    study = FactorialStudy()
    cells = itertools.product(*map(study.operators, ROLES), range(3))
    runs = pd.DataFrame(cells, columns=[*ROLES, "repeat"])
    hidden = (runs.replacement == "parents") & (runs.crossover == "blx")
    runs["fresh"] = runs["best"] = (
        30.0 * (runs.replacement == "random")
        + 200 * hidden
        + 10 * (runs.mutation == "interchange")
        + 10 * (runs.selection == "ranking")
        + np.random.default_rng(1).normal(size=len(runs))
    )
    results = FactorialResults(study, runs)
    contenders, ranks = results.contenders(), results.ranks()
    assert list(contenders[TOP].values()) == ["parents", "interchange", "blx", "ranking"]
    assert contenders[ELIMINATION]["replacement"] == "random"
    assert ranks[TOP] == 1 < ranks[ELIMINATION] < ranks[PAPER]
    assert results.strongest_interaction()[0] == ["replacement", "crossover"]
    effects = results.main_effects().set_index(["role", "operator"]).effect
    assert effects["mutation"].tolist() == pytest.approx([-5, 5], abs=0.3)
    assert 99 < results.anova().variance_percent.sum() <= 100


def test_a_factorial_in_which_everything_ties():
    cells = itertools.product(*map(FactorialStudy().operators, ROLES), range(2))
    runs = pd.DataFrame(cells, columns=[*ROLES, "repeat"]).assign(fresh=5.0, best=5.0)
    assert len(FactorialResults(FactorialStudy(), runs).strongest_interaction()[0]) == 2
