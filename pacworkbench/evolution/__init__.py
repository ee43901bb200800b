"""The one driver that joins the optimisers to the arena: `evolve` and `coevolve`."""
