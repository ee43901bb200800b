"""What Miranda and Peinado report, in sections 5 and 6. Their uniform mutation is `one_gene`."""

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
