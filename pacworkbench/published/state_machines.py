"""What Miranda and Peinado report and claim. Their uniform mutation is `one_gene`."""

from .paper import Claim, Paper

OPERATORS = {
    "replacement": ["worst", "random", "tournament", "parents"],
    "mutation": ["one_gene", "interchange"],
    "crossover": ["one_point", "multi_point", "plain", "blx", "arithmetic", "uniform"],
    "selection": ["ranking", "tournament"],
}
# Section 5 starts from these operators and settles one role at a time, in this order.
START = {
    "replacement": "worst",
    "mutation": "one_gene",
    "crossover": "uniform",
    "selection": "ranking",
}
WINNERS = {
    "replacement": "worst",
    "mutation": "interchange",
    "crossover": "plain",
    "selection": "tournament",
}
ROLES = list(WINNERS)
MEAN_GAIN = 100  # per cent: "more than"
BEST_GAIN = 60  # per cent: "approximately"
COMPETITION_SCORE = 20_000  # "more than"

_CLAIMS = {
    "worst_wins": Claim(
        "5.1",
        "replacing the worst gives the best results",
        "",
        "its lead in the last mean fitness",
        "fsm_operators",
    ),
    "random_lowers_mean": Claim(
        "5.1",
        "random replacement often makes the mean fitness worse",
        "",
        "the share of generations in which the mean falls (%)",
        "fsm_operators",
    ),
    "random_loses_best": Claim(
        "5.1",
        "random replacement discards the best individual several times",
        "",
        "the number of falls in the best fitness",
        "fsm_operators",
    ),
    "tournament_can_stall": Claim(
        "5.1",
        "tournament replacement sometimes never improves the best",
        "",
        "the share of runs in which the best never improves (%)",
        "fsm_operators",
    ),
    "parents_stall": Claim(
        "5.1",
        "generational replacement improves nothing",
        "0",
        "its gain in fitness (%)",
        "fsm_operators",
    ),
    "interchange_wins": Claim(
        "5.2",
        "interchange beats uniform mutation in mean and best fitness",
        "",
        "its lead in the last fitness",
        "fsm_operators",
    ),
    "multi_point_beats_one": Claim(
        "5.3",
        "multi-point crossover improves more than one-point",
        "",
        "its lead in the last best fitness",
        "fsm_operators",
    ),
    "plain_hops_seldom": Claim(
        "5.3",
        "plain crossover improves the best less often than multi-point",
        "",
        "how many fewer improvements it makes",
        "fsm_operators",
    ),
    "plain_hops_far": Claim(
        "5.3",
        "plain crossover's improvements are larger than multi-point's",
        "",
        "its lead in the mean size of an improvement",
        "fsm_operators",
    ),
    "plain_beats_blx": Claim(
        "5.3",
        "plain crossover improves the best more than BLX",
        "",
        "its lead in the last best fitness",
        "fsm_operators",
    ),
    "arithmetic_lifts_worst": Claim(
        "5.3",
        "arithmetic crossover greatly improves the worst individuals",
        "",
        "its gain in the worst fitness (%)",
        "fsm_operators",
    ),
    "arithmetic_leaves_best": Claim(
        "5.3",
        "arithmetic crossover does not improve the best",
        "0",
        "its gain in the best fitness (%)",
        "fsm_operators",
    ),
    "plain_wins": Claim(
        "5.3",
        "plain crossover is the best of the six",
        "",
        "its lead in the last best fitness",
        "fsm_operators",
    ),
    "tournament_wins": Claim(
        "5.4",
        "tournament selection beats ranking in mean and best fitness",
        "",
        "its lead in the last fitness",
        "fsm_operators",
    ),
    "best_combination": Claim(
        "5.4",
        "the four chosen operators are the best combination",
        "",
        "how far its champions trail on fresh seeds (%)",
        "fsm_factorial",
    ),
    "chromosome_improves": Claim(
        "5.4, implied",
        "the published chromosome beats the starter Pac-Man",
        "",
        "its lead in fresh games",
        "fsm_operators",
    ),
    "mean_gain": Claim(
        "6",
        "evolution improves the mean fitness by over 100%",
        "over 100",
        "the gain in the mean fitness (%)",
        "fsm_operators",
        headline=True,
    ),
    "best_gain": Claim(
        "6",
        "evolution improves the best fitness by about 60%",
        "about 60",
        "the gain in the best fitness (%)",
        "fsm_operators",
        headline=True,
    ),
    "far_from_competition": Claim(
        "6",
        "the machines stay far below the competition's 20,000 points",
        "",
        "a champion's fresh score",
        "fsm_operators",
    ),
}
PAPER = Paper(
    name="Miranda and Peinado",
    citation="Maximiliano Miranda and Federico Peinado, Improving the Performance of a "
    "Computer-Controlled Player in a Maze Chase Game using Evolutionary Programming on a "
    "Finite-State Machine.",
    subject="It evolves the thresholds of Pac-Man's state machine, so higher scores are better.",
    protocol={"population": 100, "generations": 500, "games_per_individual": 10, "gene_scale": 100},
    readings=["pill_radius", "use_edible_time", "offspring", "ghosts", "rules"],
    claims=_CLAIMS,
)
