"""What it takes to compile with Numba: its private names, and checks on users' functions."""
