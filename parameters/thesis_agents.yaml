# Parameters of notebooks/thesis_agents.ipynb; docs/experiments.md explains each.
agents:
  - NearestPill
  - NearestPillVS
  - RandomPacMan
  - RandomNonRev
  - StarterPacMan
  - StarterPacManOneJunction
  - POPacMan
stuck_ticks: 100  # she is stuck if, for this many ticks,
stuck_steps: 4  # her x and y ranges add up to no more than this
generations: 10
population: 8
crossover_rate: 0.6
mutation_rate: 0.05

repeats: 30
seed: 1
fresh_games: 100  # to score each run's best table again
rules: cig2017  # a preset, or options such as {tick_limit: 4000}

games_per_individual: 1
selection: inverse_proportional
crossover: two_point
mutation: one_gene
elites: 0

shared_sighting: false  # this block holds our reading of section 4.2.3
random_if_illegal: false
looks_only_at_choices: false
readings: {}  # others to judge the claims under, each with its changes

workers: null  # all cores
device: cpu
