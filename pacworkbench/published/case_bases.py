"""What Lamontagne, Rugamba and Mineau report and claim."""

from .paper import Claim, Paper

# By the number of states, of the paper's 300: the per cent of the score that merging to it loses.
LOSSES = {99: 10.0, 29: 17.4}

_CLAIMS = {
    "cases_teach": Claim(
        "2, implied",
        "demonstrations give a case base that plays better than none",
        "",
        "its score as a multiple of that without cases",
        "cbr_acquisition",
    ),
    "entropy_guides": Claim(
        "4.1, implied",
        "conditional entropy finds the merges that cost least",
        "",
        "how much more random merges lose at 99 states (%)",
        "cbr_acquisition",
    ),
    "score_falls": Claim(
        "5",
        "the score falls as states merge",
        "17.4",
        "the loss at 29 states (%)",
        "cbr_acquisition",
        headline=True,
    ),
    "reacting_matters": Claim(
        "5, implied",
        "a less reactive player scores less",
        "",
        "the loss with one state, which never reacts (%)",
        "cbr_acquisition",
    ),
    "under_100_states": Claim(
        "5",
        "merging to under 100 states loses no more than 10%",
        "10",
        "the loss at 99 states (%)",
        "cbr_acquisition",
        headline=True,
    ),
    "under_30_states": Claim(
        "5",
        "removing over 90% of the states loses no more than 17.4%",
        "17.4",
        "the loss at 29 states (%)",
        "cbr_acquisition",
    ),
    "early_merges_save_most": Claim(
        "5",
        "early merges save more cases than late ones",
        "",
        "how many more cases a merge saves above 99 states than from 99 to 29",
        "cbr_acquisition",
    ),
    "fewer_cases": Claim(
        "5",
        "merging makes the case base substantially smaller",
        "",
        "the share of cases saved at 99 states (%)",
        "cbr_acquisition",
    ),
}
PAPER = Paper(
    name="Lamontagne, Rugamba and Mineau",
    citation="Luc Lamontagne, Francis Rugamba and Guy Mineau, Acquisition of Cases in Sequential "
    "Games using Conditional Entropy.",
    subject="It learns a Pac-Man from demonstrations, so higher scores are better. Its game is "
    "not ours, so only ratios can be compared.",
    protocol={"teacher": "teacher", "demonstrations": 33},
    readings=["ties", "ghosts", "random_start", "rules"],
    claims=_CLAIMS,
)
