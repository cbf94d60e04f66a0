# SPDX-License-Identifier: MIT
"""Plants each fault of faults.toml in a copy of the lowering, and shows whether the suite or the fuzzer catches it."""

import argparse
import os
import re
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
COPY = ROOT / "build-faults"


@dataclass(frozen=True)
class Fault:
    name: str
    file: str
    right: str
    wrong: str
    gpu: str = "navi21"
    mode: str = "safe"


@dataclass(frozen=True)
class Findings:
    wrong_cases: int
    shaders_until_found: int | None

    @property
    def caught(self) -> bool:
        return self.wrong_cases > 0 or self.shaders_until_found is not None


def run(*command: str | Path, allowed: tuple[int, ...] = (0,)) -> str:
    environment = {**os.environ, "HALFWAVE_DRIVER": str(COPY / "build/halfwave_icd.json"), "HALFWAVE_THREADS": "1"}
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    if result.returncode not in allowed:
        sys.exit(f"{result.stdout}{result.stderr}error: failed: {' '.join(map(str, command))}")
    return result.stdout


def copy_sources() -> None:
    """Comparing contents also undoes a fault that an interrupted run left behind."""
    skipped = ["/.git", "/.deps", "/build*", "/subprojects/mesa-*/"]
    options = ["--recursive", "--links", "--perms", "--checksum", "--delete", *(f"--exclude={s}" for s in skipped)]
    run("rsync", *options, f"{ROOT}/", COPY)
    if not (COPY / ".deps").exists():
        (COPY / ".deps").symlink_to(ROOT / ".deps")


def build_driver() -> None:
    run(COPY / "scripts/build", *([] if (COPY / "build/build.ninja").exists() else ["-Ddriver_only=true"]))


def search(gpu: str, mode: str, shaders: int) -> Findings:
    command, target = ROOT / "build/halfwave", ("--gpu", gpu, "--mode", mode)
    failures = re.findall(r"^  Fail \((.*)", run(command, "check", *target, "-q", allowed=(0, 1)), re.MULTILINE)
    # A missing instruction fails a case too, but that would be too easy.
    wrong = sum(not failure.startswith("the results are right") for failure in failures)
    fuzzed = run(command, "fuzz", *target, "--count", str(shaders), "--max-faults", "1", allowed=(0, 1))
    found = re.search(r"^Seed (\d+) fails", fuzzed, re.MULTILINE)
    return Findings(wrong, int(found[1]) if found else None)


def try_fault(fault: Fault, shaders: int) -> Findings:
    path = COPY / fault.file
    source = path.read_text()
    path.write_text(source.replace(fault.right, fault.wrong))
    try:
        build_driver()
        return search(fault.gpu, fault.mode, shaders)
    finally:
        path.write_text(source)


def load_faults(names: list[str]) -> list[Fault]:
    table = tomllib.loads(Path(__file__).with_name("faults.toml").read_text())
    if unknown := set(names) - set(table):
        sys.exit(f"error: no fault is called {min(unknown)}; there are: {', '.join(table)}")
    faults = [Fault(name, **table[name]) for name in names or table]
    for fault in faults:
        if (count := (ROOT / fault.file).read_text().count(fault.right)) != 1:
            sys.exit(f"error: {fault.name}: its text occurs {count} times in {fault.file}; update faults.toml")
    return faults


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/plant-faults", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="FAULT", help="by default, all")
    parser.add_argument("--shaders", type=int, default=2000, help="how many the fuzzer may try (default: 2000)")
    arguments = parser.parse_args()
    faults = load_faults(arguments.names)

    copy_sources()
    build_driver()
    for gpu, mode in sorted({(fault.gpu, fault.mode) for fault in faults}):
        if search(gpu, mode, arguments.shaders).caught:
            sys.exit(f"error: {gpu} fails in mode {mode} with no fault planted")

    print("| Fault | Chip, mode | Cases with wrong results | Shaders until the fuzzer finds it |\n|---|---|---|---|")
    missed = []
    for fault in faults:
        findings = try_fault(fault, arguments.shaders)
        shaders = findings.shaders_until_found or f"over {arguments.shaders}"
        print(f"| `{fault.name}` | {fault.gpu}, {fault.mode} | {findings.wrong_cases} | {shaders} |", flush=True)
        if not findings.caught:
            missed.append(fault.name)
    print(f"\nCaught {len(faults) - len(missed)} of {len(faults)}" + "".join(f"\nMissed: {name}" for name in missed))
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
