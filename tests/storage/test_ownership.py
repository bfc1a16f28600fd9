import csv
import io
import zipfile

import numpy as np
import pandas as pd

import hcp
from hcp.storage.tables import as_csv


def test_a_model_that_was_edited_is_kept_and_an_untouched_one_replaced(tmp_path, caplog):
    path, run = tmp_path / "m.npz", hcp.train("ace act", iterations=1, hidden=4)
    hcp.train("ace art", iterations=1, hidden=4).save(path)
    run.save(path)
    assert [file.name for file in tmp_path.iterdir()] == ["m.npz"]
    assert path.read_bytes().endswith(zipfile.ZipFile(path).comment or b"none")

    arrays = dict(np.load(path))
    np.savez(path, **arrays | {"b_output": 2 * arrays["b_output"]})
    edited = path.read_bytes()
    run.save(path)
    assert (tmp_path / "m.kept.npz").read_bytes() == edited
    assert "m.kept.npz" in caplog.text


def test_text_in_a_csv_file_is_never_a_formula():
    risky, plain = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", " =1"], ["-0.97", "=", "-", "a=1"]
    frame = pd.DataFrame({"=name": risky + plain, "number": -1.5})
    heading, *rows = csv.reader(io.StringIO(as_csv(frame)))
    assert heading == ["'=name", "number"]
    assert rows == [[text, "-1.5"] for text in [*(f"'{text}" for text in risky), *plain]]
