import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pacworkbench as pw
from pacworkbench.statistics import friedman_p, mean_intervals, paired_p
from pacworkbench.studies import BudgetStudy, GridStudy, evolving
from pacworkbench.studies.thesis_agents import stuck_ticks

SMALL = {"repeats": 3, "generations": 2, "fresh_games": 4}


def test_intervals_match_scipy():
    frame = pd.DataFrame({"group": list("bbbba"), "x": [1.0, 4, 2, 8, 5]})
    table = mean_intervals(frame, ["group"], ["x"])
    expected = stats.ttest_1samp(frame.x[:4], 0).confidence_interval()
    assert table.iloc[0].tolist() == ["b", 3.75, *map(pytest.approx, expected)]
    assert table.x[1] == 5 and np.isnan(table.x_low[1])


def friedman(values):
    frame = pd.DataFrame(values).rename_axis(index="repeat", columns="g")
    return friedman_p(frame.stack().reset_index(name="x"), ["g"], "x")


def test_friedman_matches_scipy_with_ties():
    values = np.random.default_rng(1).integers(4, size=(30, 3)) + np.array([0, 0, 1])
    assert friedman(values) == pytest.approx(stats.friedmanchisquare(*values.T).pvalue)


def test_small_samples_get_exact_tests():
    assert friedman([[1, 2]] * 4) == pytest.approx(2 / 2**4)
    assert friedman([[1, 2]] * 4 + [[3, 3]]) == pytest.approx(2 / 2**4)
    assert friedman([[1, 2, 3]] * 3) == pytest.approx(6 / 6**3)
    assert friedman([[1, 2, 3, 4]] * 12) < 0.001
    assert paired_p(np.array([10.0, 10.0])) == 0.5


def test_tables_summarise_each_run_beside_the_paper():
    results = GridStudy(repeats=2, mutation_rate=[0.05, 0.2], fresh_games=2).run()
    runs = results.history.query("mutation_rate == 0.05").groupby("repeat")
    assert runs.size().tolist() == [11, 11]
    for series, paper in [("best", [900, 2140.45, 469.01]), ("mean", [2716.25, 3764.49, 618.97])]:
        table = results.table(series)
        ours = [runs[series].agg(how).mean() for how in ("min", "mean", "std")]
        assert table.loc[0, ["best", "average", "std"]].tolist() == pytest.approx(ours)
        assert table.filter(like="paper").iloc[0].tolist() == paper
        assert table.filter(like="paper").iloc[1].isna().all()


def test_another_protocol_is_not_set_beside_the_paper():
    assert GridStudy(repeats=1, elites=1, fresh_games=1).run().table("best").best_paper.isna().all()


def test_a_run_depends_on_neither_workers_nor_other_runs():
    alone = GridStudy(**SMALL | {"repeats": 1}, workers=1).run()
    among = GridStudy(**SMALL, population=[4, 8]).run()
    for part in ("history", "champions"):
        same = getattr(among, part).query("population == 8 and repeat == 0")
        pd.testing.assert_frame_equal(same.reset_index(drop=True), getattr(alone, part))


@pytest.fixture
def batches(monkeypatch):
    """The genomes, seeds and results of every batch that a study plays."""
    seen, play = [], evolving.play_population

    def spy(pacman, team, genomes, seeds, **options):
        seen.append((genomes, seeds, play(pacman, team, genomes, seeds, **options)))
        return seen[-1][2]

    monkeypatch.setattr(evolving, "play_population", spy)
    return seen


def test_the_champion_is_the_table_that_scored_lowest_and_is_rescored_afresh(batches):
    results = GridStudy(**SMALL, workers=1).run()
    training = [batch for batch in batches if batch[1].shape[1] == 1]
    fresh = [seeds[0] for _, seeds, _ in batches if seeds.shape[1] > 1]
    _, seeds, games = (np.concatenate(part) for part in zip(*training, strict=True))
    assert len(set(seeds.ravel())) == 3 * 3 * 8
    assert not set(seeds.ravel()) & set(np.ravel(fresh))
    seed = seeds[games["score"].argmin()]
    assert pw.play("po_pacman", results.champion, seeds=seed).score[0] == games["score"].min()
    again = pw.play("po_pacman", pw.RuleTable(results.genomes[1]), seeds=fresh[1])
    assert again.score.mean() == results.champions.fresh[1]


def test_random_search_gets_as_many_games_as_the_ga(batches):
    BudgetStudy(**SMALL, workers=1).run_controls()
    fresh = [4] * 3
    assert [seeds.size for _, seeds, _ in batches] == [24, 24, 24, *fresh, 72, *fresh, 12]


def test_the_final_games_use_seeds_that_chose_nothing(batches):
    large = {"large_repeats": 2, "large_generations": 1, "large_population": 4}
    runs = BudgetStudy(**large, playoff_games=5, final_games=30).run_large()
    assert not set(runs.games.seed) & {seed for _, seeds, _ in batches for seed in seeds.ravel()}
    final = pw.play("po_pacman", runs.champion, seeds=runs.games.seed[:30])
    assert runs.table().score[0] == final.score.mean()


@pytest.mark.parametrize(("ticks", "expected"), [(6, range(4, 11)), (7, range(4, 11)), (8, [])])
def test_stuck_ticks(ticks, expected):
    class Path:
        def positions(self, character):
            return np.array([0, 2, 4, 6, 8, 9, 8, 9, 8, 9, 8, 11, 13, 13, 13, 13]), np.zeros(
                16, int
            )

    assert np.flatnonzero(stuck_ticks(Path(), ticks, steps=1)).tolist() == list(expected)
