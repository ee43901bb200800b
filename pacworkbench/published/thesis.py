"""The figures and claims of Garduño Hernández (2017), chapters 5 and 6."""

import pandas as pd

from .paper import Claim, Paper

# What all its tables were run under, by the names of the notebooks' parameters.
PROTOCOL = {
    "pacman": "po_pacman",
    "games_per_individual": 1,
    "selection": "inverse_proportional",
    "crossover": "two_point",
    "mutation": "one_gene",
    "elites": 0,
}
SETTINGS = ["generations", "population", "crossover_rate", "mutation_rate"]
# Each summarises one series over a run's generations: its least value, mean and deviation.
STATISTICS = ["best", "average", "std"]

# Settings; then the statistics of each generation's best score (tables 5.1, 5.3 and 5.6) and
# of its mean score (5.2, 5.4 and 5.5). The row shared by all tables reveals the rates of 5.1-5.4.
_ROWS = [
    (10, 8, 0.6, 0.05, 900, 2140.45, 469.01, 2716.25, 3764.49, 618.97),
    (20, 8, 0.6, 0.05, 1080, 2152.38, 544.91, 2773.75, 3790.95, 689.49),
    (30, 8, 0.6, 0.05, 900, 2126.67, 558.66, 2785, 3802.45, 562.49),
    (10, 15, 0.6, 0.05, 1130, 1690.91, 401.93, 2933.33, 3784.45, 401.52),
    (10, 30, 0.6, 0.05, 830, 1353.64, 397.35, 3213.67, 3768.45, 305.82),
    (10, 8, 0.6, 0.1, 1290, 2158.79, 432.25, 2752.5, 3787.35, 619.37),
    (10, 8, 0.6, 0.01, 1130, 2066.36, 454.26, 2748.75, 3755.83, 603.99),
    (10, 8, 0.75, 0.1, 1130, 2068.79, 497.79, 2902.5, 3754.47, 509.95),
    (10, 8, 0.75, 0.05, 1080, 1982.42, 448.58, 2418.75, 3750.72, 607.8),
    (10, 8, 0.75, 0.01, 2260, 2420, 144.22, 2693.75, 3650.91, 573.15),
    (10, 8, 0.9, 0.1, 1080, 2033.94, 596.8, 2611.25, 3857.84, 781.1),
    (10, 8, 0.9, 0.05, 810, 2082.12, 466.18, 2493.75, 3749.24, 699.39),
    (10, 8, 0.9, 0.01, 1110, 2129.1, 448.76, 2668.75, 3585.91, 415.89),
]
_COLUMNS = SETTINGS + [f"{name}_paper" for name in STATISTICS]
TABLES = {
    "best": pd.DataFrame([row[:7] for row in _ROWS], columns=_COLUMNS),
    "mean": pd.DataFrame([row[:4] + row[7:] for row in _ROWS], columns=_COLUMNS),
}
CHOSEN_SETTINGS = (10, 8, 0.9, 0.05)  # table 6.1

# Section 5.1: the thesis's name for each agent, our controller, and what it reports.
AGENTS = {
    "NearestPill": ("nearest_pill", "stuck (figure 5.1a)"),
    "NearestPillVS": ("nearest_pill", "not chosen"),
    "RandomPacMan": ("random", "not chosen"),
    "RandomNonRev": ("random_nonrev", "not chosen"),
    "StarterPacMan": ("starter", "stuck (figure 5.1b)"),
    "StarterPacManOneJunction": ("one_junction", "stuck (figure 5.1c)"),
    "POPacMan": ("po_pacman", "chosen"),
}
STUCK = ["NearestPill", "StarterPacMan", "StarterPacManOneJunction"]

_CLAIMS = {
    "agents_stick": Claim(
        "5.1",
        "NearestPill, StarterPacMan and OneJunction get stuck",
        "",
        "the share of games in which the agent is stuck (%)",
        "thesis_agents",
    ),
    "hardest_agent": Claim(
        "5.1",
        "POPacMan's score is the hardest to hold down",
        "",
        "its lead over the next agent",
        "thesis_agents",
    ),
    "mean_level": Claim(
        "5.2",
        "the ghosts concede about 3,750 points on average",
        "3,754",
        "the mean score over all 13 settings",
        "thesis_claims",
    ),
    "best_level": Claim(
        "5.2",
        "a setting's best table concedes about 1,130 in training",
        "1,133",
        "the lowest score, averaged over all 13 settings",
        "thesis_claims",
    ),
    "generations_alike": Claim(
        "5.2.1",
        "10, 20 and 30 generations give much the same results",
        "-0.6 to 1.0",
        "the change in an average from 10 generations to more (%)",
        "thesis_claims",
    ),
    "ten_better_on_average": Claim(
        "5.2.1",
        "10 generations give a better mean score than 30",
        "38",
        "the lead of 10 generations in the mean score",
        "thesis_claims",
    ),
    "ten_find_as_good": Claim(
        "5.2.1",
        "10 generations find as good a best table as 30",
        "0",
        "the change in the lowest score from 10 generations to 30 (%)",
        "thesis_claims",
    ),
    "thirty_find_best": Claim(
        "5.2.2",
        "30 individuals find the lowest score",
        "70",
        "the lead of 30 individuals in the lowest score",
        "thesis_claims",
    ),
    "eight_best_generation": Claim(
        "5.2.2",
        "8 individuals give the generation with the lowest mean",
        "217",
        "the lead of 8 individuals in the lowest mean",
        "thesis_claims",
    ),
    "eight_better_on_average": Claim(
        "5.2.2",
        "8 individuals give a better mean score than 15 or 30",
        "4",
        "the lead of 8 individuals in the mean score",
        "thesis_claims",
    ),
    "mutation_finds_best": Claim(
        "5.2.3",
        "mutation 0.05 finds the lowest score",
        "237",
        "the lead of mutation 0.05 in the lowest score",
        "thesis_claims",
    ),
    "mutation_best_generation": Claim(
        "5.2.3",
        "mutation 0.05 gives the generation with the lowest mean",
        "161",
        "the lead of mutation 0.05 in the lowest mean",
        "thesis_claims",
    ),
    "mutation_best_on_average": Claim(
        "5.2.3",
        "mutation 0.01 gives the best mean score",
        "91",
        "the lead of mutation 0.01 in the mean score",
        "thesis_claims",
    ),
    "chosen_rates": Claim(
        "6.1",
        "crossover 0.9 with mutation 0.05 is the best pair of rates",
        "90",
        "that pair's lead in the lowest score",
        "thesis_claims",
    ),
    "middle_crossover_worst": Claim(
        "6.1",
        "crossover 0.75 finds the worst best tables",
        "383",
        "each other crossover rate's lead over it in the lowest score",
        "thesis_claims",
    ),
    "good_solution": Claim(
        "6.1",
        "the best table's low fitness makes it a good solution",
        "",
        "its fresh score as a multiple of its fitness",
        "thesis_claims",
        headline=True,
    ),
    "random_creation": Claim(
        "6.1",
        "performance depends mainly on the random creation of the rules",
        "",
        "the share of the variance in fitness that is due to the rules (%)",
        "thesis_claims",
    ),
    "valid_algorithm": Claim(
        "6.1",
        "the genetic algorithm designs better ghosts",
        "",
        "the best table's lead over the first generation on fresh seeds (%)",
        "thesis_claims",
        headline=True,
    ),
}
PAPER = Paper(
    name="Garduño Hernández (2017)",
    citation="Daniel Garduño Hernández, Study of Artificial Intelligence Algorithms Applied to the "
    "Generation of Non-Playable Characters in Arcade Games (Universidad Autónoma de Madrid, 2017).",
    subject="It evolves the ghosts' table of rules, so lower scores are better.",
    protocol=PROTOCOL,
    readings=[
        "shared_sighting",
        "random_if_illegal",
        "looks_only_at_choices",
        "pooled_runs",
        "rules",
    ],
    claims=_CLAIMS,
)
