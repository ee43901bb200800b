# A few seconds of work, for tests.
repeats: 2
demonstrations: 4
test_games: 10
states: [150]
