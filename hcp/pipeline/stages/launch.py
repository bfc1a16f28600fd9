"""Starts a stage. Rules run this file by its path, so hcp need not be installed where they run.

It loads the package from beside itself. Putting that folder on `sys.path` instead would let the
libraries of the environment that holds hcp into a job's conda environment.
"""

import gc
import importlib.util
import os
import sys
from pathlib import Path

if __name__ == "__main__":
    # Parallelism comes from jobs and from the sweep's own threads, whose count changes no bit.
    os.environ |= dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
    os.environ["TQDM_DISABLE"] = "1"  # jobs share a terminal, so they log plain lines
    spec = importlib.util.spec_from_file_location("hcp", Path(__file__).parents[2] / "__init__.py")
    assert spec is not None
    assert spec.loader is not None
    sys.modules["hcp"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["hcp"])

    from hcp.pipeline.stages.main import main

    # Collecting garbage among the libraries' imports, and tearing them down, would each take
    # longer than a small job's work. Outputs are closed and logs flushed by now.
    gc.set_threshold(500_000)
    os._exit(main())
