# SPDX-License-Identifier: MIT
import argparse
import sys
from fnmatch import fnmatch
from pathlib import Path

from benchmark.growth.run import run_growth
from benchmark.programs.public import compare_with_public
from benchmark.programs.run import run_programs
from benchmark.programs.workloads import WORKLOADS
from benchmark.setup import LLVM, MODES, ROOT
from benchmark.static.run import run_static

CHIPS = ["vega20", "navi10", "navi21", "navi31", "gfx1201"]
WAVES = ["default", "32", "64"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/benchmark",
        description="Runs programs on virtual GPUs in modes off, safe and fast and with RADV's LLVM backend, and "
        "compares their modelled times.",
        epilog=f"Workloads: {', '.join(workload.name for workload in WORKLOADS)}",
    )
    parser.add_argument("--gpu", action="append", metavar="CHIP", help=f"may be repeated; default: {', '.join(CHIPS)}")
    parser.add_argument("--no-llvm", action="store_true", help="skip LLVM, which is slow and needs a second build")
    parser.add_argument("--results", type=Path, default=ROOT / "build/benchmark", help="where to keep the CSV files")
    programs = parser.add_argument_group("whole programs")
    programs.add_argument("--only", action="append", metavar="PATTERN", help="workloads to run, as in '*Q4_K_M'")
    programs.add_argument("--no-fast", action="store_true", help="skip mode fast")
    programs.add_argument("--resume", action="store_true", help="use the profiles that are already in --results")
    programs.add_argument("--public", action="store_true", help="hold the time model against public measurements")
    static = parser.add_argument_group("compiling shaders without running them; any of these chooses that")
    static.add_argument("folder", nargs="?", type=Path, help="shaders to use in place of the corpus")
    static.add_argument("--static", action="store_true", help="use the corpus")
    static.add_argument("--wave", action="append", choices=WAVES, help="may be repeated; default: default and 32")
    parser.add_argument("--growth", action="store_true", help="time the compiler on generated shaders of two sizes")

    arguments = parser.parse_args()
    arguments.static |= bool(arguments.folder or arguments.wave)
    if arguments.folder and not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is not a folder")
    if arguments.static and (arguments.only or arguments.no_fast or arguments.resume or arguments.public):
        parser.error("the options for whole programs do not go with those for compiling shaders")
    for pattern in arguments.only or []:
        if not any(fnmatch(workload.name, pattern) for workload in WORKLOADS):
            parser.error(f"no workload matches '{pattern}'; --help lists them")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    kept = arguments.results.resolve()
    kept.mkdir(parents=True, exist_ok=True)
    chips = arguments.gpu or CHIPS
    if arguments.growth:
        status = run_growth(arguments.gpu or ["navi21"], kept)
    elif arguments.public:
        status = compare_with_public(arguments.gpu, kept, arguments.resume)
    elif arguments.static:
        status = run_static(arguments.folder, chips, arguments.wave or WAVES[:2], not arguments.no_llvm, kept)
    else:
        chosen = [each for each in WORKLOADS if any(fnmatch(each.name, name) for name in arguments.only or ["*"])]
        skipped = {"fast": arguments.no_fast, LLVM: arguments.no_llvm}
        compilers = [compiler for compiler in (*MODES, LLVM) if not skipped.get(compiler)]
        status = run_programs(chosen, chips, compilers, kept, arguments.resume)
    print(f"== The CSV files, for `halfwave compare`, are in {arguments.results}", file=sys.stderr)
    return status


sys.exit(main())
