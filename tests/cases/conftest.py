# SPDX-License-Identifier: MIT
"""Runs every case once for each chip, wave size and mode that a test asks about."""

import functools
import os
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import table


@dataclass
class Outcome:
    stem: Path

    def read(self, suffix):
        path = Path(f"{self.stem}.{suffix}")
        return path.read_bytes() if path.exists() else b""

    def statistic(self, name):
        return int(dict(line.split("=") for line in self.read("stats").decode().splitlines())[name])

    def rules(self, kind):
        lines = (line.split("\t") for line in self.read("remarks").decode().splitlines())
        return {fields[1] for fields in lines if fields[0] == kind}


class Runner:
    def __init__(self, root, folder):
        self.root, self.folder = root, folder
        self.cases = table.load("counts.toml", "idioms.toml", "rewrites.toml")
        for kind in ("ours", "portable"):
            (folder / kind).mkdir()
        for name, case in self.cases.items():
            self.add(name, table.source(case), table.source(case, portable=True), table.inputs(name, case))
        self.outcomes = functools.cache(self.run_cases)

    def add(self, name, source, source_for_lavapipe, data):
        for kind, text in ("ours", source), ("portable", source_for_lavapipe):
            (self.folder / kind / f"{name}.comp").write_text(text)
            (self.folder / kind / f"{name}.in").write_bytes(data)

    def run(self, launcher, wave, kind, names, **env):
        output = Path(tempfile.mkdtemp(dir=self.folder))
        sources = [self.folder / kind / f"{name}.comp" for name in names]
        command = [*launcher, self.root / "build/tests/cases/run_cases", str(wave), output, *sources]
        env |= {"HALFWAVE_EXPLAIN": output / "remarks", "MESA_SHADER_CACHE_DISABLE": "true"}
        result = subprocess.run(command, env=os.environ | env, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stderr
        return {name: Outcome(output / name) for name in names}

    def run_on_virtual_gpu(self, chip, wave, mode, debug, names):
        """Our own modes run with NIR's and ACO's validators on."""
        launcher = [self.root / "build/halfwave", "run", "--gpu", chip, "--mode", mode, "--"]
        driver = self.root / ("build" if mode == "off" else "build-checked") / "halfwave_icd.json"
        env = {"HALFWAVE_DRIVER": driver, "HALFWAVE_DEBUG": debug, "ACO_DEBUG": "validatera"}
        return self.run(launcher, wave, "ours", names, **env)

    def run_on_lavapipe(self, names):
        """It shares neither a code generator nor arithmetic with Halfwave."""
        manifest = next(Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json"))
        return self.run([], 0, "portable", names, VK_ICD_FILENAMES=manifest, VK_DRIVER_FILES=manifest)

    def run_cases(self, chip, wave, mode, debug=""):
        names = [name for name, case in self.cases.items() if mode != "fast" or case.get("mode") == "fast"]
        return self.run_on_virtual_gpu(chip, wave, mode, debug, names)

    def outcome(self, name, chip, wave=64):
        mode = self.cases[name].get("mode", "safe")
        if debug := self.cases[name].get("debug"):
            return self.run_on_virtual_gpu(chip, wave, mode, debug, [name])[name]
        return self.outcomes(chip, wave, mode)[name]

    @functools.cached_property
    def reference(self):
        return self.run_on_lavapipe(self.cases)


@pytest.fixture(scope="session")
def runner(root, build, tmp_path_factory):
    return Runner(root, tmp_path_factory.mktemp("cases"))
