"""Kills a scratch home's processes during seeded moments of loads and trials.

    python -m benchmarks.soak [--faults 200] [--seed 0] [--first 1]

Each load or trial must end `done` exactly once, with the result of an undisturbed one.
"""

import argparse
import random
import sys
import time
from collections import Counter
from collections.abc import Iterator
from itertools import islice, product

from tests.conftest import scratch_home
from tests.queueing.faults import MOMENTS, VICTIMS, Fault, Stage
from wayfold import connect


def faults(seed: int) -> Iterator[Fault]:
    """Rounds of every victim at every moment. Half strike while the work is held, and the rest as it goes on."""
    chance = random.Random(seed)
    while True:
        pairs = list(product(VICTIMS, MOMENTS))
        for victim, moment in chance.sample(pairs, len(pairs)):
            others = [chance.choice(VICTIMS)] if chance.random() < 0.2 else []
            yield Fault(sorted({victim, *others}), moment, chance.choice([None, round(chance.random(), 2)]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--faults", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--first", type=int, default=1, help="start at this fault, to repeat a failure")
    given, outcomes = parser.parse_args(), Counter()
    with scratch_home() as home:
        stage = Stage(connect(home))
        for number, fault in islice(enumerate(faults(given.seed), 1), given.first - 1, given.faults):
            start, why = time.monotonic(), ""
            try:
                outcome = "done again" if "requeue" in stage.inflict(fault) else "went through"
            except AssertionError as error:
                outcome, why = "FAILED", f" {error}\n{stage.db.home.log('worker').read_text()[-2000:]}"
            outcomes[outcome] += 1
            print(f"{number:3} {fault}: {outcome} in {time.monotonic() - start:.1f} s{why}", flush=True)
            if why:  # The home may be in no state to go on.
                break
    print(f"{outcomes.total()} faults:", ", ".join(f"{count} {name}" for name, count in outcomes.items()))
    sys.exit(int("FAILED" in outcomes))


if __name__ == "__main__":
    main()
