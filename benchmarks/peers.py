"""Other packages on like work, each installed in an environment of its own under build/peers/."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

from cases import demonstrations

from pacworkbench import cbr

HERE = Path(__file__).parent
PEERS = {
    "jumanji": ["jumanji", "dm-tree"],
    "ale_py": ["ale-py"],
    "deap": ["deap", "numpy"],
    "pymoo": ["pymoo"],
    "cbrkit": ["cbrkit>=1.7"],
    "pufferlib": ["pufferlib", "--no-deps", "numpy", "gymnasium"],
}


def run(*command: object) -> str:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=900)
    if done.returncode:
        lines = [line.strip() for line in done.stderr.splitlines() if "rror" in line]
        raise RuntimeError(
            next((line for line in lines if "subprocess" not in line), "no reason given")
        )
    return done.stdout.strip()


def write_cases(path: Path) -> None:
    """The paper's attributes of 30,000 cases, and 200 queries."""
    columns = ["cell", *cbr.PAPER_ATTRIBUTES]
    cases, queries = cbr.acquire(demonstrations(30_000)), cbr.acquire(demonstrations(200, 10_000))
    path.write_text(
        json.dumps([frame[columns].to_dict("records") for frame in (cases[:30_000], queries[:200])])
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        write_cases(cases := Path(folder) / "cases.json")
        for name, packages in PEERS.items():
            home = HERE.parent / "build/peers" / name
            python = home / ("Scripts" if os.name == "nt" else "bin") / "python"
            try:
                run(os.environ["BENCHMARK_PEERS_PYTHON"], "-m", "venv", home)
                run(python, "-m", "pip", "install", *packages)
                print(run(python, HERE / "peers" / f"time_{name}.py", cases), flush=True)
            except (RuntimeError, subprocess.TimeoutExpired) as error:
                print(f"{name}: not timed, since it did not install or run ({error})", flush=True)
