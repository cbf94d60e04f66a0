# SPDX-License-Identifier: MIT
import argparse
import subprocess
import sys
from pathlib import Path

from benchmark.measure import LLVM, MODES, ROOT, Bench, NoSuchWaveSize, Run, Target
from benchmark.report import format_report, lost_shaders

CHIPS = ["vega20", "navi10", "navi21", "navi31", "gfx1201"]
WAVES = ["default", "32", "64"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        description="Compiles shaders in modes off, safe and fast and with RADV's LLVM backend, and compares the code.",
    )
    parser.add_argument("folder", nargs="?", type=Path, help="shaders to use in place of the corpus")
    parser.add_argument("--gpu", action="append", metavar="CHIP", help=f"may be repeated; default: {', '.join(CHIPS)}")
    parser.add_argument("--wave", action="append", choices=WAVES, help="may be repeated; default: default and 32")
    parser.add_argument("--no-llvm", action="store_true", help="skip LLVM, which is slow and needs a second build")
    parser.add_argument("--results", type=Path, default=ROOT / "build/benchmark", help="where to keep the CSV files")
    arguments = parser.parse_args()
    if arguments.folder and not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    return arguments


def prepare(function: str) -> str:
    """Runs a step of scripts/lib/benchmark.sh, and returns the path that it prints."""
    script = f'set -euo pipefail; . "$0"; {function}'
    step = subprocess.run(
        ["bash", "-c", script, ROOT / "scripts/lib/benchmark.sh"], stdout=subprocess.PIPE, text=True, check=False
    )
    if step.returncode != 0:
        sys.exit(step.returncode)
    return step.stdout.strip()


def measure(bench: Bench, target: Target, llvm_driver: Path | None) -> dict[str, Run]:
    runs = {}
    for mode in MODES:
        runs[mode] = bench.run_mode(target, mode)
        print(f"== {target}, {mode}: {len(runs[mode].shaders)} shaders", file=sys.stderr)
    if llvm_driver:
        runs[LLVM] = bench.run_llvm(target, list(runs["off"].shaders), llvm_driver)
        print(f"== {target}, {LLVM}: {len(runs[LLVM].shaders)} shaders", file=sys.stderr)
    return runs


def main() -> int:
    arguments = parse_arguments()
    folder = arguments.folder or Path(prepare("prepare_corpus"))
    llvm_driver = None if arguments.no_llvm else Path(prepare("prepare_llvm_driver"))
    arguments.results.mkdir(parents=True, exist_ok=True)
    bench = Bench(ROOT / "build/halfwave", folder.resolve(), arguments.results.resolve())

    results = {}
    for chip in arguments.gpu or CHIPS:
        for wave in arguments.wave or WAVES[:2]:
            try:
                results[Target(chip, wave)] = measure(bench, Target(chip, wave), llvm_driver)
            except NoSuchWaveSize:
                print(f"== {chip} has no wave{wave}", file=sys.stderr)
    if not results:
        return 2
    print(format_report(results), end="")
    print(f"== The CSV files, for `halfwave compare`, are in {arguments.results}", file=sys.stderr)
    return 1 if lost_shaders(results) else 0


sys.exit(main())
