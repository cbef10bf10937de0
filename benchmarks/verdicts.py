"""Compares Air's verdicts with those of fresh copies, along seeded walks through edits and builds."""

import argparse
import itertools
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from differential.walk import KINDS, Walk
from support.environment import isolated_environment

_STEPS_OF_A_WALK = 25


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0, help="of the first walk; each later one adds 1")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))
    parser.add_argument("--modes", nargs="+", choices=("bound", "mirror"), default=("bound", "mirror"))
    options = parser.parse_args()
    setups = itertools.cycle(itertools.product(options.kinds, options.modes))
    counts, usual = Counter[str](), isolated_environment(Path())
    for seed in range(options.seed, options.seed + -(-options.steps // _STEPS_OF_A_WALK)):
        kind, mode = next(setups)
        with tempfile.TemporaryDirectory(prefix="air-verdicts-") as name:
            folder = Path(name).resolve()
            (folder / "home").mkdir()
            os.environ.clear()
            os.environ.update(usual, HOME=str(folder / "home"), AIR_SHADOW=mode)
            os.environ["AIR_SANDBOX_PATHS"] = json.dumps([str(folder / "sdk")])
            walk, actions = Walk(folder, kind, seed), []
            for _ in range(_STEPS_OF_A_WALK):
                step = walk.step()
                actions.append(step.action)
                counts.update(["steps", step.outcome, *["green"] * step.is_green])
                if step.outcome.startswith("false"):
                    print(f"{step.outcome} (seed {seed}, {kind}, {mode}): {step.summary}")
                    print(f"  after: {'; '.join(actions)}", flush=True)
        green = counts["green"]
        print(
            f"{counts['steps']} steps. False passes: {counts['false pass']} of {counts['steps'] - green}. "
            f"Of {green} green trees, {counts['false refusal']} were refused falsely, "
            f"and {counts['unverified']} because no compiler read the change.",
            flush=True,
        )
    return int(counts["false pass"] > 0)


if __name__ == "__main__":
    sys.exit(main())
