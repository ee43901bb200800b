# Parameters of notebooks/thesis_population.ipynb; docs/experiments.md explains each.
generations: [10]
population: [8, 15, 30]
crossover_rate: [0.6]
mutation_rate: [0.05]

repeats: 30
seed: 1
fresh_games: 100  # to score each run's best table again
pacman: po_pacman
rules: cig2017  # a preset, or options such as {tick_limit: 4000}

games_per_individual: 1
selection: inverse_proportional
crossover: two_point
mutation: one_gene
elites: 0

shared_sighting: false  # this block holds our reading of section 4.2.3
random_if_illegal: false
looks_only_at_choices: false
pooled_runs: 1  # that a row of the thesis's tables summarises

workers: null  # all cores
device: cpu
