#!/usr/bin/env python3
"""Times monte beside its peers in one run, and prints the table of docs/performance.md.

Needs `pip install numpy numba arviz`. Every figure is the best of three, on one core unless it says otherwise.
"""

import os
import subprocess
import tempfile
import time
import warnings
from pathlib import Path

os.environ |= {"OMP_NUM_THREADS": "1", "NUMBA_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}
warnings.simplefilter("ignore")

import arviz
import numba
import numpy as np

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
MENG = "-(|x|y^2+x^2+y^2-8x-8y)/2"


def seconds(work):
    def once():
        began = time.perf_counter()
        work()
        return time.perf_counter() - began

    return min(once() for _ in range(3))


def monte(work, *arguments, threads=1):
    """Units of work a second through the shipped binary, start-up and running estimates included."""
    command = [ROOT / "target/release/monte", *arguments, "--json"]
    environment = os.environ | {"RAYON_NUM_THREADS": str(threads)}
    return work / seconds(lambda: subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL))


@numba.njit(fastmath=True)
def log_f(x, y):
    return -0.5 * (abs(x) * y * y + x * x + y * y - 8 * x - 8 * y)


@numba.njit(fastmath=True)
def chains(rng, count, steps):
    total = 0.0
    for _ in range(count):
        x, y = 6.0, 5.0
        here = log_f(x, y)
        for _ in range(steps):
            a, b = x + rng.standard_normal(), y + rng.standard_normal()
            there = log_f(a, b)
            if np.log(rng.random()) < there - here:
                x, y, here = a, b, there
            total += x + y
    return total


def numba_rate(count, steps):
    rng = np.random.default_rng(1)
    chains(rng, 1, 1)
    return count * steps / seconds(lambda: chains(rng, count, steps))


def numpy_option_rate(paths=2_000, blocks=100, periods=252):
    rng, noise = np.random.default_rng(1), np.empty((paths, periods))

    def price():
        for _ in range(blocks):
            log_price = 0.03 + 0.2 / periods**0.5 * rng.standard_normal(out=noise).sum(axis=1)
            np.maximum(100 * np.exp(log_price) - 100, 0).mean()

    return paths * blocks * periods / seconds(price)


def main():
    build = ["cargo", "build", "--release", "--quiet", "--target-dir", ROOT / "target"]
    subprocess.run(build, cwd=ROOT, check=True)
    subprocess.run([*build, "--example", "peers"], cwd=HERE, check=True)

    noise = np.random.default_rng(1).standard_normal((4, 250_009))
    draws = np.array([np.convolve(chain, np.ones(10), "valid") for chain in noise])
    with tempfile.NamedTemporaryFile() as file:
        draws.astype("<f8").tofile(file.name)
        lines = subprocess.check_output([ROOT / "target/release/examples/peers", file.name], text=True).splitlines()
    rust = {name: float(value) for name, value in map(str.split, lines)}
    assert abs(rust["monte_ess_bulk"] / arviz.ess(draws) - 1) < 1e-6, "the diagnostics disagree"
    diagnose = lambda: (arviz.rhat(draws), arviz.ess(draws), arviz.ess(draws, method="tail"), arviz.mcse(draws))

    bad = ("--sampler", "bad")
    one = monte(1e8, *bad, "--steps", "1e8")
    swarm = ("swarm", *bad, "--chains", "1e5", "--steps", "2000")
    magic = ("magic", *bad, "--replicates", "2000", "--steps", "1e5")
    swarm_rate, magic_rate, many = monte(2e8, *swarm), monte(2e8, *magic), numba_rate(2000, 10_000)
    rows = [
        ("one chain, `bad` on `meng`", "M steps/s", one, "numba", numba_rate(1, 20_000_000)),
        ("the same", "M steps/s", one, "a plain Rust loop", rust["rust_chain"]),
        ("`swarm`, 100,000 chains", "M steps/s", swarm_rate, "numba", many),
        ("the same, on two cores", "M steps/s", monte(2e8, *swarm, threads=2), "one core", swarm_rate),
        ("`magic`, 2,000 replicates", "M steps/s", magic_rate, "numba", many),
        ("the same, on two cores", "M steps/s", monte(2e8, *magic, threads=2), "one core", magic_rate),
        ("NUTS, 2-D banana †", "M gradients/s", rust["monte_banana"], "nuts-rs", rust["nuts_rs_banana"]),
        ("the same †", "ESS/1,000 gradients", 1e9 * rust["monte_banana_ess"], "nuts-rs", 1e9 * rust["nuts_rs_banana_ess"]),
        ("NUTS, 10-D normal †", "M gradients/s", rust["monte_normal10"], "nuts-rs", rust["nuts_rs_normal10"]),
        ("the same †", "ESS/1,000 gradients", 1e9 * rust["monte_normal10_ess"], "nuts-rs", 1e9 * rust["nuts_rs_normal10_ess"]),
        (
            "Ising Metropolis, 1000×1000, β = 0.44",
            "M spins/s",
            monte(1e10, "ising", "--size", "1000", "--beta", "0.44", "--sampler", "metropolis", "--steps", "1e4"),
            "a Rust byte loop",
            rust["rust_ising"],
        ),
        (
            "option, 252 periods",
            "M path-steps/s",
            monte(252 * 2e6, "option", "--periods", "252", "--method", "plain", "--steps", "2e6"),
            "numpy in log space",
            numpy_option_rate(),
        ),
        ("`meng` as a typed formula †", "M evaluations/s", rust["monte_formula"], "exmex", rust["exmex"]),
        ("the same †", "M evaluations/s", rust["monte_formula"], "fasteval", rust["fasteval"]),
        ("a whole run on that formula", "M steps/s", monte(1e8, *bad, "--log-density", MENG, "--steps", "1e8"), "built-in `meng`", one),
        ("R-hat, both ESS and MCSE, 4 × 250,000 †", "M draws/s", rust["monte_diagnose"], "ArviZ", draws.size / seconds(diagnose)),
    ]
    print("| work | unit | monte | beside | | ratio |\n|---|---|--:|---|--:|--:|")
    figure = lambda value: f"{float(f'{value / 1e6:.3g}'):,g}"
    for work, unit, ours, peer, theirs in rows:
        print(f"| {work} | {unit} | {figure(ours)} | {peer} | {figure(theirs)} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
