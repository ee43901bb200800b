import numpy as np
import pandas as pd
import pytest

import pacworkbench as pw
from pacworkbench.published import Claim, Paper
from pacworkbench.runs.report import write_report
from pacworkbench.statistics import judged
from pacworkbench.studies import Output, Parameters

PAPER = Paper(
    name="A <paper>",
    citation="Its title",
    protocol={"population": 8},
    readings=["radius", "rules"],
    claims={
        "gain": Claim("1", "it gains", "5", "the gain", "mine", headline=True),
        "other": Claim("2", "=it is quick", "", "the time", "later"),
    },
)
NOISE = np.array([-1, 1, -1, 1, 0])


def run(folder, gains, **changes):
    """Finish a run that found these gains under its readings, and give its row of claims.csv."""
    values = {"repeats": 5, "population": 8, "radius": 40, "output_dir": str(folder / "mine")}
    values["readings"] = {f"radius {n}": {"radius": n} for n in range(1, len(gains))}
    output = Output(Parameters.of(values | changes, values), "Mine", paper=PAPER)
    pairs = zip(output.readings(), gains, strict=True)
    output.claims({name: {"gain": judged(gain + NOISE, above=0)} for name, gain in pairs})
    output.claims_by_reading()
    output.finish()
    write_report(folder)
    return pd.read_csv(folder / "claims.csv").iloc[0]


@pytest.mark.parametrize(
    ("gains", "verdict", "remark"),
    [
        ([5, 5], "holds", "the same under all 2 readings"),
        ([-5, 0], "contradicted", "undecided with “radius 1”"),
        ([0, 5], "undecided", "holds with “radius 1”"),
        ([5, 5, -5], "depends on “radius 2”", "holds by default; contradicted with “radius 2”"),
    ],
)
def test_one_verdict_from_all_the_readings(tmp_path, gains, verdict, remark):
    row = run(tmp_path, gains)
    assert (row.verdict, row.remark, row.ours, row.paper) == (verdict, remark, gains[0], 5)
    assert pw.load_run(tmp_path / "mine").tables["claims_by_reading"].shape == (1, 1 + len(gains))


@pytest.mark.parametrize(
    ("changes", "remark"),
    [
        ({"repeats": 2}, "too few repeats to judge"),
        ({"population": 4}, "not the paper's population"),
    ],
)
def test_a_run_that_cannot_judge_is_undecided(tmp_path, changes, remark):
    row = run(tmp_path, [-50], **changes)
    assert (row.verdict, row.remark) == ("undecided", remark)
    assert ("quick trial" in (tmp_path / "index.html").read_text("utf-8")) == ("repeats" in changes)


def test_the_sentences_follow_the_latest_results_and_text_stays_text(tmp_path):
    for gains, words in (([5, 0], "holds"), ([-5, 0], "contradicted")):
        run(tmp_path, gains)
        report = (tmp_path / "index.html").read_text("utf-8")
        assert f"{words}</b> It claims that it gains. The gain is {gains[0]}.00 [" in report
        assert "only 1 of 2 readings" in report and "<paper>" not in report
    other = pd.read_csv(tmp_path / "claims.csv").iloc[1]
    assert other.claim == "'=it is quick" and "reproduce later" in other.remark


def test_captions_state_the_conditions(tmp_path):
    run(tmp_path, [5], rules="classic")
    conditions = "5 repeats; 95% intervals; rules classic; default reading: radius 40."
    assert conditions in (tmp_path / "mine/claims.md").read_text("utf-8")
    assert conditions in (tmp_path / "index.html").read_text("utf-8")


def test_a_users_claims_file_is_kept(tmp_path):
    (tmp_path / "claims.csv").write_text("mine\n1\n")
    assert run(tmp_path, [5]).tolist() == [1] and (tmp_path / "claims-2.csv").exists()


@pytest.mark.parametrize("file", ["run.json", "claims.table.parquet"])
def test_a_damaged_run_gets_a_plain_message(tmp_path, file):
    run(tmp_path, [5])
    (tmp_path / "mine" / file).write_text("junk")
    report = write_report(tmp_path).read_text("utf-8")
    assert f"This run is damaged (mine/{file}" in report and str(tmp_path) not in report
    assert pd.read_csv(tmp_path / "claims.csv").empty
