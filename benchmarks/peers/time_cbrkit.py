"""The paper's retrieval, given only the cases of the query's cell, as ours has."""

import json
import sys
import time
from collections import defaultdict
from importlib.metadata import version
from pathlib import Path

import cbrkit

cases, queries = json.loads(Path(sys.argv[1]).read_text())
cells = defaultdict(dict)
for number, case in enumerate(cases):
    cells[case.pop("cell")][number] = case
measure = cbrkit.sim.attribute_value(
    attributes={name: cbrkit.sim.generic.equality() for name in cases[0]},
    aggregator=cbrkit.sim.aggregator(pooling="mean"),
)
retriever = cbrkit.retrieval.dropout(cbrkit.retrieval.build(measure), limit=1)
start = time.perf_counter()
for query in queries:
    cbrkit.retrieval.apply_query(cells[query.pop("cell")], query, retriever)
cost = (time.perf_counter() - start) / len(queries)
print(f"cbrkit {version('cbrkit')}: {cost * 1e6:,.0f} µs a retrieval")
