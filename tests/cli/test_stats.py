# SPDX-License-Identifier: MIT
import contextlib
import os
import pty
import re
import signal
import subprocess
from pathlib import Path

import pytest
import samples
from samples import GPU, MEDIAN, read_rows, write


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(Path("shaders/median.comp"), MEDIAN)
    write(Path("shaders/deep/tint.frag"), samples.FRAGMENT)
    write(Path("shaders/two.spvasm"), samples.TWO_ENTRY_POINTS)
    write(Path("shaders/empty.spv"), samples.empty_module())
    write(Path("shaders/header.glsl"), "not a shader")
    write(Path("shaders/._empty.spv"), "macOS metadata")
    write(Path("shaders/.git/old.comp"), MEDIAN)
    return "shaders"


NAMES = [
    "shaders/deep/tint.frag",
    "shaders/empty.spv",
    "shaders/median.comp",
    "shaders/two.spvasm:first",
    "shaders/two.spvasm:second",
]


def column(path, name):
    return [row[name] for row in read_rows(path)]


STOCK_HASHES = read_rows(Path(__file__).parent / "stock_hashes.csv")


@pytest.mark.parametrize("chip", list(STOCK_HASHES[0])[1:])
def test_mode_off_is_stock_mesa_bit_for_bit(halfwave, corpus, tmp_path, chip):
    halfwave("stats", "--gpu", chip, "--mode", "off", corpus, "-o", tmp_path / "off.csv")
    stock = {row["shader"]: row[chip] for row in STOCK_HASHES}
    assert len(stock) == 103
    assert {Path(row["Database"]).stem: row["Hash"] for row in read_rows(tmp_path / "off.csv")} == stock


def test_the_file_has_the_columns_of_fossilize(halfwave, folder):
    result = halfwave("stats", *GPU, folder, "-o", "out.csv")
    assert result.stdout == "" and "\r" not in result.stderr
    rows = read_rows("out.csv")
    assert list(rows[0])[:9] == [*samples.FIXED_COLUMNS, "Driver pipeline hash"]
    assert column("out.csv", "Database") == NAMES
    assert column("out.csv", "Pipeline type") == ["GRAPHICS"] + ["COMPUTE"] * 4
    assert column("out.csv", "Executable name") == ["fragment"] + ["compute"] * 4
    assert len(set(column("out.csv", "Pipeline hash"))) == 5
    for row in rows:
        assert (
            int(row["PSO wall duration (ns)"]) >= int(row["PSO duration (ns)"]) >= int(row["Stage duration (ns)"]) > 0
        )
    listing = halfwave("compile", *GPU, "shaders/median.comp").stdout
    assert all(int(rows[2][name]) == samples.statistic(listing, name) for name in ("Hash", "VALU", "Latency"))


def test_pipeline_hashes_are_the_same_in_every_mode_and_on_every_chip(halfwave, folder):
    halfwave("stats", *GPU, "--mode", "off", folder, "-o", "a.csv")
    halfwave("stats", "--gpu", "navi31", "--wave", 32, "--mode", "fast", folder, "-o", "b.csv")
    assert column("a.csv", "Pipeline hash") == column("b.csv", "Pipeline hash")
    assert set(column("b.csv", "Subgroup size")) == {"32"}


def test_a_crash_or_a_bad_file_costs_only_its_own_row(halfwave, folder):
    write(Path("shaders/bad.comp"), "#version 460\nnonsense")
    os.mkfifo("crash.comp")
    command = [halfwave, "stats", *GPU, "-j1", "crash.comp", folder, "-o", "out.csv"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        with open("crash.comp", "w"):  # opens once a child has started on it
            child = subprocess.check_output(["pgrep", "--parent", str(process.pid)])
            os.kill(int(child), signal.SIGSEGV)
        messages = process.communicate()[1]
    assert process.returncode == 1
    assert "crash.comp: the compiler crashed" in messages and "shaders/bad.comp: invalid GLSL" in messages
    assert column("out.csv", "Database") == NAMES


def test_each_shader_takes_the_constants_that_it_has(halfwave, folder):
    write(Path("shaders/median.comp"), MEDIAN.replace("local_size_x = 64", "local_size_x_id = 3"))
    halfwave("stats", *GPU, folder, "--spec", "3=32", "-o", "a.csv")
    messages = halfwave("stats", *GPU, folder, "--spec", "tile=4", "--spec", "3=128", "-o", "b.csv").stderr
    assert messages.count("warning") == 1 and "no shader has the constant 'tile'" in messages
    pairs = zip(read_rows("a.csv"), read_rows("b.csv"), strict=True)
    assert [a["Database"] for a, b in pairs if a["Hash"] != b["Hash"]] == [NAMES[2]]


def test_shards_cover_every_shader_once_and_join_with_cat(halfwave, folder):
    for index in (1, 2, 3):
        halfwave("stats", *GPU, folder, "--shard", f"{index}/3", "-o", f"{index}.csv")
    assert sorted(name for index in (1, 2, 3) for name in column(f"{index}.csv", "Database")) == NAMES
    write(Path("joined.csv"), "".join(Path(f"{index}.csv").read_text() for index in (1, 2, 3)))
    halfwave("stats", *GPU, folder, "-o", "whole.csv")
    assert "5 shaders in both files, 0 changed" in halfwave("compare", "whole.csv", "joined.csv").stdout


@pytest.mark.parametrize(
    "arguments, cause",
    [
        (["shaders", "--shard", "0/2"], "--shard takes I/N"),
        (["shaders", "--shard", "3/2"], "--shard takes I/N"),
        (["shaders", "--shard", "1/-2"], "--shard takes I/N"),
        (["shaders", "-j", "-1"], "not a whole number"),
        (["shaders", "--wave", "16"], "unknown size '16'"),
        (["shaders", "absent"], "absent: no such file"),
        (["nothing"], "the folder has no"),
        (["shaders/header.glsl"], "no shader compiled"),
        (["out.csv"], "will not overwrite the input"),
    ],
)
def test_a_refused_run_leaves_the_output_alone(halfwave, folder, arguments, cause):
    os.mkdir("nothing")
    write(Path("out.csv"), "precious")
    assert cause in halfwave("stats", *GPU, *arguments, "-o", "out.csv", status=2).stderr
    assert Path("out.csv").read_text() == "precious"


@pytest.mark.parametrize("output", ["absent/out.csv", "shaders", "shaders/median.comp", "/dev/full"])
def test_an_output_that_cannot_be_written_is_an_error(halfwave, folder, output):
    assert output in halfwave("stats", *GPU, "shaders/empty.spv", "-o", output, status=2).stderr
    assert Path("shaders/median.comp").read_text() == MEDIAN


def test_the_output_may_be_a_link_or_a_stream(halfwave, folder):
    write(Path("real.csv"), "old").chmod(0o640)
    os.symlink("real.csv", "link.csv")
    halfwave("stats", *GPU, "shaders/empty.spv", "-o", "link.csv")
    assert Path("link.csv").is_symlink() and Path("real.csv").stat().st_mode & 0o777 == 0o640
    assert column("real.csv", "Database") == ["shaders/empty.spv"]
    assert halfwave("stats", *GPU, "shaders/empty.spv", "-o", "/dev/stdout").stdout.startswith("Database,")


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_run_leaves_the_old_file_whole(halfwave, folder, interruption):
    write(Path("out.csv"), "precious")
    os.mkfifo("slow.comp")
    before = sorted(os.listdir())
    process = subprocess.Popen(
        ["env", "--default-signal", halfwave, "stats", *GPU, "-j1", folder, "slow.comp", "-o", "out.csv"]
    )
    with open("slow.comp", "w"):  # opens once the other shaders are done
        process.send_signal(interruption)
        assert process.wait() == -interruption
    assert Path("out.csv").read_text() == "precious" and sorted(os.listdir()) == before


def test_a_terminal_gets_a_progress_bar(halfwave, folder):
    ours, theirs = pty.openpty()
    subprocess.run([halfwave, "stats", *GPU, folder, "-o", "out.csv"], stderr=theirs, check=True)
    os.close(theirs)
    shown = b""
    with open(ours, "rb", buffering=0) as terminal, contextlib.suppress(OSError):
        while block := terminal.read(4096):
            shown += block
    assert b"] 0/4\r" in shown and b"[" + b"#" * 30 + b"] 4/4" in shown


def test_names_stay_text_in_a_spreadsheet_and_come_back_whole(halfwave, folder):
    names = ["=1+1.spv", "@sum.spv", "'quoted.spv", 'a,b;"c".spv', "é x.spv"]
    for name in names:
        write(Path(name), samples.empty_module())
    halfwave("stats", *GPU, *names, "-o", "out.csv")
    assert column("out.csv", "Database") == ["''quoted.spv", "'=1+1.spv", "'@sum.spv", 'a,b;"c".spv', "é x.spv"]
    halfwave("stats", *GPU, names[-1], "-o", "one.csv")
    report = halfwave("compare", "out.csv", "one.csv").stdout
    assert all(f"\n  {name}\n" in report for name in names[:-1])


def test_memory_stays_flat_over_a_thousand_shaders(halfwave, folder):
    def peak_kib(*paths):
        process = subprocess.Popen([halfwave, "stats", *GPU, *paths, "-o", "out.csv"])
        _, process.returncode, usage = os.wait4(process.pid, 0)
        assert process.returncode == 0
        return usage.ru_maxrss

    for index in range(1000):
        write(Path(f"many/{index}.spv"), samples.empty_module())
    one = peak_kib("many/0.spv")
    assert peak_kib("many") < one + 8 * 1024
    assert len(read_rows("out.csv")) == 1000


@pytest.mark.parametrize("chip", ["navi21", "gfx1201"])
def test_code_changes_only_with_a_listed_rewrite(halfwave, corpus, tmp_path, chip):
    def hashes(**env):
        halfwave("stats", "--gpu", chip, *shaders, "-o", tmp_path / "out.csv", env=env)
        return dict(zip(column(tmp_path / "out.csv", "Database"), column(tmp_path / "out.csv", "Hash"), strict=True))

    def lists_a_rewrite(shader):
        log = tmp_path / f"{Path(shader).stem}.log"
        halfwave("compile", "--gpu", chip, shader, env={"HALFWAVE_EXPLAIN": log})
        return re.search(r"^rewrite\t", log.read_text(), re.MULTILINE)

    # The largest take most of the time, and have hundreds of rewrites.
    shaders = sorted(corpus.glob("*.spv"), key=lambda path: path.stat().st_size)[:70]
    passes = re.findall(r"no-\w+", halfwave("check", "--gpu", chip, env={"HALFWAVE_DEBUG": "?"}, status=None).stderr)
    repaired, ours = hashes(HALFWAVE_DEBUG=",".join(passes)), hashes()
    changed = [shader for shader in ours if ours[shader] != repaired[shader]]
    assert len(changed) > 20 and [shader for shader in changed if not lists_a_rewrite(shader)] == []
