import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from conftest import ODD_NAME

import pacworkbench as pw
from pacworkbench.display.tables import Table, captioned, number, to_csv

FRAME = pd.DataFrame(
    {
        "team": [ODD_NAME, "[a|b]~^\\$x$"],
        "score_paper": [1200.4, np.nan],
        "score": [1234.5678, -20.0],
        "score_low": [1100.0, np.nan],
        "score_high": [1369.0, np.nan],
    }
)
SENTENCE = "Garduño's née best – 2× better, ± 5%, ≤ 9 and ≥ 3, with λ ≈ 1 – holds as it grows. " * 2
CLAIMS = pd.DataFrame(
    {"section": "5.2", "claim": [SENTENCE[:140]] * 12, "measure": SENTENCE[:90]}
    | {"ours": 1234.5, "ours_low": 1100.2, "ours_high": 1369.9, "verdict": "contradicted"}
)
WIDE = pd.DataFrame({f"A long heading, number {n}": ["contradicted"] * 20 for n in range(8)})
LONG = pd.DataFrame({"name": [f"row{n}x" for n in range(96)], "x": 1.5, "x_low": 1, "x_high": 2})


def cells(**columns):
    """The first column, as it is shown."""
    return Table(pd.DataFrame(columns)).columns()[0].joined()


def test_markdown():
    assert Table(FRAME, "50% *").to_markdown().splitlines() == [
        r"50% \*",
        "",
        "| Team | Score (paper) | Score |",
        "| --- | --: | --: |",
        r"| \<b\>\&\_% | 1,200.4 | 1,235 [1,100, 1,369] |",
        r"| \[a\|b\]\~^\\\$x\$ | – | -20 |",
    ]


def test_csv_never_holds_a_formula():
    frame = pd.DataFrame({"@name": ["=1+1", "po"], "x": [-1, 2]})
    assert to_csv(frame) == "'@name,x\n'=1+1,-1\npo,2\n"


def test_a_table_keeps_a_named_index_and_whole_seeds():
    frame = pd.DataFrame({"seed": [2**62 + 1]}, pd.Index(["po"], name="team"))
    assert Table(frame).to_markdown().endswith(f"| po | {2**62 + 1} |\n")


def test_tables_keep_row_labels_and_small_values():
    means = pd.Series({"score": 3254.2, "level": 0.304, "p": 0.0004, "none": 0}, name="mean")
    assert Table(means).to_markdown().splitlines()[2:] == [
        "| score | 3,254.20 |",
        "| level | 0.30 |",
        r"| p | \<0.01 |",
        "| none | 0.00 |",
    ]
    grouped = FRAME.groupby("team").agg({"score": ["min", "max"]})
    assert Table(grouped).to_markdown().startswith("| Team | Score min | Score max |")


def test_conditions_follow_the_caption():
    table = Table(FRAME, "Scores", "Of <30> repeats.")
    assert table.to_markdown().startswith("Scores. Of \\<30\\> repeats.\n\n")
    assert r"\caption{Scores. Of \textless{}30\textgreater{} repeats.}" in table.to_latex()
    assert repr(table).startswith("Scores. Of <30> repeats.\n")
    assert "Scores <small>Of &lt;30&gt; repeats.</small></figcaption>" in table.to_html()
    assert repr(Table(FRAME, "Who wins?", "One game.")).startswith("Who wins? One game.\n")
    assert "<small>" not in captioned("Scores", "")


@pytest.mark.parametrize(
    ("name", "values", "shown"),
    [
        ("x", [0.5, 0.123456, 12.34567], ["0.50", "0.12", "12.35"]),
        ("x", [4407.953, 1231.667], ["4,408", "1,232"]),
        ("x", [-0.00001234, 45.678912], ["0.000", "45.679"]),
        ("x", [3.0, np.nan, np.inf], ["3", "–", "inf"]),
        ("x", pd.array([1200, None], "Int64"), ["1,200", "–"]),
        ("x", [None, None], ["–", "–"]),
        ("rate", [0.05, 0.1, 0.01], ["0.05", "0.10", "0.01"]),
        ("rate", [0.1 + 0.2, 0.00001], ["0.30000", "0.00001"]),
        ("p", [3e-25, 0.00585, 1.0], ["<0.001", "0.006", "1.000"]),
        ("x_paper", [2140.45, 900, 17.4], ["2,140.45", "900", "17.4"]),
    ],
)
def test_a_column_has_one_precision(name, values, shown):
    assert cells(**{name: values}) == shown


def test_an_interval_shares_its_values_precision_and_stays_visible():
    assert cells(x=[1.0], x_low=[0.8965], x_high=[1.1]) == ["1.00 [0.90, 1.10]"]
    assert cells(x=[250.123], x_low=[250.05], x_high=[250.2]) == ["250.12 [250.05, 250.20]"]
    assert cells(x=[-0.04], x_low=[-120.3], x_high=[120.2]) == ["0 [-120, 120]"]


def test_a_lone_number_keeps_two_figures():
    assert [number(value) for value in (1234.5, 0.304, 3)] == ["1,234", "0.3", "3"]


def test_only_long_text_wraps_in_html():
    text = Table(CLAIMS.head(1)).to_html()
    assert text.count('<td class="pw-prose">') == 2 and "<td>contradicted</td>" in text


def test_latex_keeps_text_as_text():
    text = Table(FRAME, ODD_NAME).to_latex()
    escaped = r"\textless{}b\textgreater{}\&\_\%"
    assert rf"\caption{{{escaped}}}" in text and f"{escaped} & 1,200.4 & 1,235 " in text
    assert (
        r"{[}a\textbar{}b{]}\textasciitilde{}\textasciicircum{}\textbackslash{}\$x\$ & -- & $-$20"
        in text
    )
    assert all(rule in text for rule in (r"\toprule", r"\midrule", r"\bottomrule"))


def test_latex_takes_a_label_and_columns():
    text = Table(FRAME, "Scores").to_latex(label="tab:a_1", columns={"score": "50%", "team": "Who"})
    assert r"\caption{Scores}\label{tab:a_1}" in text
    assert r"50\% &  & Who \\" in text and "1,100, 1,369" in text and "1,200" not in text
    assert r"Score (paper) & Team \\" in Table(FRAME).to_latex(columns=["score_paper", "team"])
    assert r"\caption{}\label{a}" in Table(FRAME).to_latex(label="a")


def test_latex_takes_digits():
    table = Table(FRAME.assign(games=30))
    text = table.to_latex(digits=2)
    assert "& 1,200.4 & 1,234.57 &" in text and "1,100.00, 1,369.00" in text and "& 30 " in text
    assert "& 1,200 & 1,235 &" in table.to_latex(digits={"score_paper": 0})


def test_bare_latex_is_one_tabular():
    lines = Table(LONG, "Scores").to_latex(bare=True).splitlines()
    assert lines[1].startswith(r"\begin{tabular}") and lines[-1] == r"\end{tabular}"
    assert sum(line.startswith("row") for line in lines) == 96
    assert not any("Scores" in line or "{table}" in line for line in lines)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "a}b"}, "label should hold only"),
        ({"label": ""}, "label should hold only"),
        ({"label": "a", "bare": True}, "no caption to label"),
        ({"columns": ["scor"]}, "unknown column 'scor' .did you mean 'score'"),
        ({"columns": []}, "at least one column"),
        ({"digits": {"scor": 1}}, "unknown column 'scor'"),
        ({"digits": -1}, "digits should be a whole number"),
        ({"digits": {"score": 1.5}}, "digits should be a whole number"),
    ],
)
def test_latex_refuses_bad_options(options, message):
    with pytest.raises(pw.InputError, match=message):
        Table(FRAME).to_latex(**options)


def test_a_long_table_continues_in_further_floats():
    text = Table(LONG, "Scores").to_latex(label="tab:long")
    assert re.findall(r"row\d+x", text) == list(LONG.name)
    assert text.count(r"\begin{table}") == text.count("Name & x") == text.count("continued") + 1 > 1
    assert text.count(r"\caption") == text.count(r"\label") == 1


def compile_latex(folder, body):
    """pdflatex's log for a plain article that holds `body`."""
    preamble = r"\documentclass{article}\usepackage{array,booktabs,graphicx}\begin{document}"
    (folder / "t.tex").write_text(preamble + body + r"\end{document}", "utf-8")
    command = ["pdflatex", "-halt-on-error", "t"]
    done = subprocess.run(command, cwd=folder, input=b"", capture_output=True)
    assert done.returncode == 0, done.stdout
    return (folder / "t.log").read_text("latin-1")


needs_pdflatex = pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")


@needs_pdflatex
def test_latex_compiles_and_stays_on_the_page(tmp_path):
    frames = [FRAME, CLAIMS, WIDE, LONG, FRAME.head(0), pd.DataFrame()]
    body = "".join(Table(frame, ODD_NAME, SENTENCE).to_latex() for frame in frames)
    log = compile_latex(tmp_path, body)
    assert "Overfull" not in log and "Float too large" not in log


@needs_pdflatex
def test_sentences_fit_by_wrapping_without_shrinking(tmp_path):
    tabular = Table(CLAIMS.head(2)).to_latex(bare=True)
    setup = r"\noindent\footnotesize\setlength{\tabcolsep}{4pt}"
    assert "Overfull" not in compile_latex(tmp_path, setup + tabular)
