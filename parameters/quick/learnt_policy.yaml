demonstrations: 10
updates: 2000
games: 30
