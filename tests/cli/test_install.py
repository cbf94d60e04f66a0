# SPDX-License-Identifier: MIT
import os
import re
import subprocess
from pathlib import Path

import pytest
from samples import GPU, MEDIAN, read_rows, write


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    """An installation that has been moved to a path with a space and an accent."""
    staging = tmp_path_factory.mktemp("install") / "mes outils é"
    subprocess.run(
        ["meson", "install", "-C", build, "--quiet", "--no-rebuild", "--destdir", staging],
        check=True,
    )
    return next(staging.rglob("bin/halfwave")).parent.parent


def test_the_installation_works_without_the_checkout(prefix, root, tmp_path):
    command = prefix / "bin/halfwave"
    write(tmp_path / "a.comp", MEDIAN)
    result = subprocess.run(
        [command, "run", *GPU, "--stats", "out.csv", "--", command, "compile", "a.comp"],
        cwd=tmp_path,
        env={**os.environ, "LD_DEBUG": "libs"},
        capture_output=True,
        text=True,
        check=True,
    )
    assert "v_med3_f32" in result.stdout and len(read_rows(tmp_path / "out.csv")) == 1
    assert "libvulkan_halfwave.so" in result.stderr and f"{root}/" not in result.stderr


def test_nothing_is_installed_where_other_programs_look(prefix):
    files = {str(path.relative_to(prefix)) for path in prefix.rglob("*") if not path.is_dir()}
    private = {file for file in files if re.match(r"lib[^/]*/(.*/)?halfwave/", file)}
    assert any(file.endswith("drirc.d/00-radv-defaults.conf") for file in private)
    assert {file for file in files - private if not file.startswith("share/doc/halfwave/")} == {
        "bin/halfwave",
        "share/bash-completion/completions/halfwave",
        "share/man/man1/halfwave.1",
    }


def test_the_package_holds_the_installation(prefix, root, tmp_path):
    quick = {**os.environ, "DPKG_DEB_COMPRESSOR_TYPE": "none"}
    package = Path(subprocess.check_output([root / "scripts/package", tmp_path], env=quick, text=True).strip())
    fields = subprocess.check_output(["dpkg-deb", "--field", package], text=True)
    subprocess.run(["dpkg-deb", "--extract", package, tmp_path], check=True)
    assert re.search("^Depends: .*libvulkan1", fields, re.MULTILINE) and not re.search("@[A-Z]+@", fields)
    assert {path.name for path in tmp_path.rglob("*.so")} == {path.name for path in prefix.rglob("*.so")}
    command = tmp_path / "usr/bin/halfwave"
    assert b"v_med3_f32" in subprocess.check_output([command, "compile", *GPU, write(tmp_path / "a.comp", MEDIAN)])
    first_case = subprocess.check_output([command, "check", "--list"], text=True).split()[0]
    subprocess.run([command, "check", *GPU, first_case], check=True)


def test_the_man_page_has_every_option(halfwave, prefix):
    shown = subprocess.run(
        ["groff", "-man", "-Tascii", "-ww", "-P-cbou", prefix / "share/man/man1/halfwave.1"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert not shown.stderr
    subcommands = re.findall(r"^  (\w+) ", halfwave("--help").stdout, re.MULTILINE)
    assert {"run", "compile", "stats", "compare"} <= set(subcommands)
    for subcommand in subcommands:
        assert f"halfwave {subcommand} [OPTIONS]" in shown.stdout
        for option in re.findall(r"^  (?:-\w,)?(--[\w-]+)", halfwave(subcommand, "--help").stdout, re.MULTILINE):
            assert option in shown.stdout


@pytest.mark.parametrize(
    "line, expected",
    [
        ("halfwave comp", ["compare", "compile"]),
        ("halfwave stats --sh", ["--shard"]),
        ("halfwave compile --mode ", ["fast", "off", "safe"]),
        ("halfwave run --gpu navi3", ["navi31", "navi32", "navi33"]),
        ("halfwave compile --gpu navi21 ", ["a.comp", "folder"]),
        ("halfwave compare ", ["a.csv", "folder"]),
        ("halfwave compile -I ", ["folder"]),
        ("halfwave compile --timeout ", []),
        ("halfwave run --mode fast -- halfwave compare --to", ["--tolerance", "--top"]),
    ],
)
def test_bash_completion(prefix, tmp_path, line, expected):
    for name in ("a.comp", "a.csv", "folder/x"):
        write(tmp_path / name, "")
    script = """
        . /usr/share/bash-completion/bash_completion
        . "$1"
        COMP_LINE=$2 COMP_POINT=${#2} COMP_WORDS=($2)
        [[ $2 == *' ' ]] && COMP_WORDS+=('')
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _halfwave
        echo "${COMPREPLY[@]}"
    """
    completion = prefix / "share/bash-completion/completions/halfwave"
    offered = subprocess.check_output(["bash", "-c", script, "bash", completion, line], cwd=tmp_path, text=True)
    assert sorted(set(offered.split())) == expected


def test_the_drirc_example_in_the_manual_works(halfwave, root, tmp_path):
    example = re.search(r"```xml\n(.*?)```", (root / "docs/usage.md").read_text(), re.DOTALL)[1]
    write(tmp_path / ".drirc", example.replace("llama-server", "vulkaninfo"))

    def driver_info(*options):
        return halfwave("run", *GPU, *options, "--", "vulkaninfo", "--summary", env={"HOME": tmp_path}).stdout

    assert "(mode fast)" in driver_info()
    assert "(mode off)" in driver_info("--mode", "off")
