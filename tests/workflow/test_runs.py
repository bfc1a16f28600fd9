import hashlib
import http.server
import shutil
import subprocess
import sys
import threading
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import hcp
from hcp.data import book
from hcp.storage.tables import read_table, write_table
from tests.workflow.project import ENVIRONMENT, REPOSITORY, TEXT, copy_checkout

SMOKE = ["--cores=2", "--configfile", str(REPOSITORY / "config/smoke.yaml")]


def sh(*command, cwd, **environment):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | environment, encoding="utf-8", check=False,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    assert done.returncode == 0, done.stdout
    return done.stdout


def assert_smoke_learned(results):
    recall = pd.read_parquet(results / "recall.parquet").query("feedback == 'argmax'")
    best = recall.groupby(["model", "seed"]).edit_distance.min()
    assert (best["clones"] == 0).all()
    assert (best["regular"] > 0).all()
    assert set(pd.read_parquet(results / "claims.parquet").verdict) == {"not applicable"}
    assert len(list((results / "figures").iterdir())) == 8 * 4


def test_the_smoke_run_learns_and_has_a_snakemake_report(tmp_path):
    checkout, work = copy_checkout(tmp_path / "mon dépôt"), tmp_path / "où ça"
    sh("snakemake", *SMOKE, "--directory", work, cwd=checkout, LC_ALL="C")
    assert_smoke_learned(work / "results/smoke")
    sh("snakemake", "--report", work / "report.zip", *SMOKE, "--directory", work, cwd=checkout)
    names = zipfile.ZipFile(work / "report.zip").namelist()
    assert sum(name.endswith("/loss.png") for name in names) >= 1


def test_the_files_have_their_documented_form_and_agree_with_the_api(finished_original):
    results = finished_original.results
    loss, metadata = read_table(results / "loss.parquet")
    assert list(loss) == ["model", "seed", "iteration", "history", "loss"]
    assert (metadata["settings"]["hidden"], metadata["devices"][0][:3]) == (8, "CPU")
    assert (results / "corpus.txt").read_bytes() == TEXT.encode()
    encoded = np.load(results / "encoded.npz")
    assert "".join(encoded["vocabulary"][encoded["one_hot"].argmax(axis=1)]) == TEXT
    symbols = len(set(TEXT))
    for name in ("initial", "regular"):
        assert np.load(results / f"weights/{name}-1.npz")["w_hidden"].shape == (2 * symbols + 8, 8)

    run = hcp.train(TEXT, "regular", seed=1, iterations=3, hidden=8, prompt=3, device="cpu")
    own = "model == 'regular' and seed == 1"
    assert np.array_equal(
        loss.query(own).pivot(index="iteration", columns="history").loss, run.loss
    )
    assert finished_original.table("recall").query(own).text.iloc[-2] == run.recall()
    assert hcp.load(results / "weights/regular-1.npz").recall() == run.recall()


def test_one_symbol_one_seed_one_sweep_and_every_model(project):
    (project.folder / "text.txt").write_text("aaaaa")
    project.run(seeds=1, iterations=1, models="[ngram,regular,clones]")
    assert project.table("recall").edit_distance.tolist() == [0] * 6
    assert (project.results / "report.html").exists()


def test_the_book_comes_from_its_address_or_from_data_dir(project):
    ebook = f"Contents\n\n{book.EXCERPT}inging up the rear\n\nEnd of Project Gutenberg's".encode()
    (project.folder / "2701.txt").write_bytes(ebook)
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=project.folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/2701.txt"
        local = f"Source('2701.txt', '{url}', '{hashlib.sha256(ebook).hexdigest()}')"
        project.edit("hcp/data/book.py", "\ndef story", f"SOURCE = {local}\ndef story")
        project.run("corpus", corpus="moby-dick", start="and bringing")
        server.shutdown()
    assert (project.results / "corpus.txt").read_text() == "and bringing up the rear"

    shutil.rmtree(project.folder / "results")
    offline = project.run("corpus", corpus="moby-dick", length=520, fails=True)
    assert "Cannot download 2701.txt" in offline
    assert "`data_dir`" in offline
    project.run("corpus", corpus="moby-dick", length=520, data_dir=".")
    assert (project.results / "corpus.txt").read_text().endswith("and brin")


def test_verify_compares_the_losses_and_tests_those_of_other_seeds(project, published):
    """The tables stand in for a full run, which `--allowed-rules` keeps from starting.

    `test_published.py` ties them to today's code.
    """
    (project.folder / "tiny.json").write_text('{"name": "tiny"}')
    project.results.mkdir(parents=True)
    claims, record = read_table(published / "paper/claims.parquet")
    loss, metadata = read_table(published / "paper/loss.parquet")

    def verify(loss, claims=claims, **options):
        write_table(project.results / "claims.parquet", claims, record)
        write_table(project.results / "loss.parquet", loss, metadata)
        return project.run("verify", "--allowed-rules", "verify", **options)

    assert "agrees with the published one in every verdict" in verify(loss)
    assert "settings differ" in verify(loss, hidden=9, fails=True)
    late = (loss.seed == 3) & (loss.iteration >= 40)
    nudged = loss.assign(loss=loss.loss.mask(late, loss.loss * 1.001))
    assert "first in sweep 40 of clones, seed 3" in verify(nudged, fails=True)

    others = loss.assign(seed=loss.seed + 500)
    output = verify(others, claims.assign(verdict=claims.verdict.mask(claims.claim == "C9", "?")))
    assert "by no more than chance" in output
    assert "differs from the published one for C9" in output
    assert "by more than chance" in verify(others.assign(loss=others.loss * 1.1), fails=True)
    assert "needs 5 seeds" in verify(others[others.seed < 503], fails=True)


def test_figures_follow_a_users_width_and_style_and_come_as_pdf_with_real_text(finished):
    style = finished.folder / "mine.mplstyle"
    style.write_text("# Mine\naxes.prop_cycle: cycler(color=['123456', 'abcdef'])\n")
    floor, options = "results/tiny/figures/floor", {"figure_style": style.name, "figure_pdf": True}
    finished.run(f"{floor}.pdf", figure_width=4, **options)
    svg, pdf = ((finished.folder / f"{floor}.{suffix}").read_bytes() for suffix in ("svg", "pdf"))
    assert b'width="288pt"' in svg
    assert b"#123456" in svg
    assert b"/FontFile2" in pdf
    assert b"/Type3" not in pdf

    style.write_text("axes.titlesise: 3\n")
    assert "`axes.titlesise`" in finished.run(f"{floor}.pdf", figure_width=4, **options, fails=True)
    assert "is missing" in finished.run(figure_style="none.mplstyle", fails=True)


def test_the_workflow_passes_snakemakes_lint(tmp_path):
    assert "Congratulations" in sh("snakemake", "--lint", "--directory", tmp_path, cwd=REPOSITORY)


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
@pytest.mark.parametrize("source", ["wheel", pytest.param("git", marks=pytest.mark.slow)])
def test_an_installed_package_works_outside_the_checkout(tmp_path, source):
    checkout, environment = copy_checkout(tmp_path / "source"), tmp_path / "mon env é"
    sh("uv", "venv", "--python", sys.executable, environment, cwd=tmp_path)
    if source == "wheel":
        sh("uv", "build", "--wheel", "--python", sys.executable, cwd=checkout)
        (package,) = (checkout / "dist").glob("*.whl")
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for command in (["init"], ["add", "."], [*identity, "commit", "-m", "test"]):
            sh("git", *command, cwd=checkout)
        package = f"git+{checkout.as_uri()}"
    python, command = environment / "bin/python", environment / "bin/hcp"
    sh(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-deps",
        package,
        cwd=tmp_path,
    )
    if source == "git":  # with libraries of its own, and kernels that it compiles
        export = ["uv", "export", "--frozen", "--no-dev", "--no-emit-project"]
        sh(*export, "-o", "../locked.txt", cwd=checkout)
        sh("uv", "pip", "install", "--python", python, "-r", "locked.txt", cwd=tmp_path)
    else:
        (libraries,) = environment.glob("lib/*/site-packages")
        (libraries / "ours.pth").write_text(str(Path(np.__file__).parents[1]))
        kernels = "hcp/backends/cpu/__pycache__"
        shutil.copytree(REPOSITORY / kernels, libraries / kernels, dirs_exist_ok=True)
    shutil.rmtree(checkout)

    (tmp_path / "ma prose é.txt").write_text(TEXT)
    tiny = ["corpus=ma prose é.txt", "seeds=1", "iterations=2", "hidden=8", "name=mine"]
    wanted = "results/mine/report.html" if source == "git" else "results/mine/claims.parquet"
    sh(command, "run", wanted, "--config", *tiny, cwd=tmp_path)
    assert (tmp_path / wanted).exists()
    assert "results/smoke" in sh(
        command, "run", "-n", "--configfile", "config/smoke.yaml", cwd=tmp_path
    )
    sh(command, "train", "ma prose é.txt", "-o", "model", "--model", "ngram", cwd=tmp_path)
    assert sh(command, "recall", "model", cwd=tmp_path) == TEXT
    script = "import hcp, hcp.storage.files as l; print(hcp.train('ace act').loss.shape, l.PACKAGE)"
    shape, folder = sh(python, "-c", script, cwd=tmp_path).strip().split(") ")
    assert shape == "(100, 6"
    assert Path(folder).is_relative_to(environment)
    for name in (
        "py.typed",
        "report/page.css",
        "bundle/results/published/paper/claims.parquet",
        "bundle/results/published/studies/depth.parquet",
        "bundle/results/published/applications/digits.parquet",
        "bundle/envs/cpu.yaml",
    ):
        assert (environment / folder / name).is_file()


@pytest.mark.conda
def test_use_conda_from_an_environment_with_only_snakemake(tmp_path):
    bare = tmp_path / "bare"
    sh("uv", "venv", "--python", sys.executable, bare, cwd=tmp_path)
    sh("uv", "pip", "install", "--python", bare / "bin/python", "snakemake==9.27.*", cwd=tmp_path)
    assert not list(bare.glob("lib/*/site-packages/numba"))
    checkout = copy_checkout(tmp_path / "checkout")
    sh(bare / "bin/snakemake", "--use-conda", *SMOKE, cwd=checkout)
    assert_smoke_learned(checkout / "results/smoke")
    assert "Python 3.12" in (checkout / "results/smoke/report.html").read_text()

    sh(bare / "bin/snakemake", "application_sunspots", "--use-conda", *SMOKE, cwd=checkout)
    scores = pd.read_parquet(checkout / "results/smoke/applications/sunspots.parquet").test
    assert len(scores) > 0
    assert np.isfinite(scores).all()
