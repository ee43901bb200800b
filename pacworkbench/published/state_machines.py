"""What Miranda and Peinado report, in sections 5 and 6. Their uniform mutation is `one_gene`.

Maximiliano Miranda and Federico Peinado, Improving the Performance of a Computer-Controlled Player
in a Maze Chase Game using Evolutionary Programming on a Finite-State Machine.
"""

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
