"""Every benchmark, each in a process of its own, on a fresh seed."""

import argparse
import os
import platform
import secrets
import subprocess
import sys
from pathlib import Path

SECTIONS = (
    "start",
    "engine",
    "own",
    "search",
    "optimisers",
    "cases",
    "player",
    "notebooks",
    "batch",
    "gpu",
    "peers",
)

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sections", nargs="*", metavar="SECTION", help=f"default: {' '.join(SECTIONS)}"
    )
    parser.add_argument("--seed", default=str(secrets.randbelow(10**6)))
    parser.add_argument(
        "--yardstick",
        default="",
        help="a Python file whose reference_ticks_per_second() estimates Java's rates",
    )
    parser.add_argument("--peers-python", default=sys.executable, help="cbrkit 1.7 needs 3.13")
    options = parser.parse_args()
    for section in set(options.sections) - set(SECTIONS):
        parser.error(f"unknown section {section}")
    env = os.environ | {
        f"BENCHMARK_{n.upper()}": v for n, v in vars(options).items() if n != "sections"
    }
    print(
        f"{platform.platform()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}, seed {options.seed}"
    )
    failed = False
    for section in options.sections or SECTIONS:
        print(f"\n# {section}", flush=True)
        script = Path(__file__).with_name(f"{section}.py")
        failed |= subprocess.run([sys.executable, script], env=env).returncode != 0
    sys.exit(failed)
