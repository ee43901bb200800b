"""The game: mazes, rules, state, the tick, sight, messages and random streams."""
