# Parameters of notebooks/thesis_budget.ipynb; docs/experiments.md explains each.
generations: 10  # the thesis's chosen settings
population: 8
crossover_rate: 0.9
mutation_rate: 0.05

large_repeats: 3
large_generations: 70
large_population: 200
large_games_per_individual: 20
large_selection: {name: tournament, size: 4}
large_crossover: uniform
large_crossover_rate: 1.0
large_mutation: uniform
large_mutation_rate: 0.002
playoff_games: 400  # to pick each large run's champion
final_games: 4000  # to score it, on fresh seeds
scripted_teams: [po, po_comm]

repeats: 30
seed: 1
fresh_games: 400  # to score each run's best table again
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

workers: null  # all cores
device: cpu
