"""`hcp gpu-check`: every kernel, and short trainings, on the GPU against the CPU."""

from hcp.backends.choice import open_backend
from hcp.engine import check
from hcp.errors import HcpError
from hcp.settings import Settings
from hcp.text.corpus import extract
from hcp.text.symbols import encode, vocabulary_of

# Together these launch every kernel.
VARIANTS = {
    "clones": ("clones", Settings()),
    "regular": ("regular", Settings()),
    "through time": (
        "clones",
        Settings(depth=3, ends="drop", optimiser="adam", learning_rate=1e-3, clip=0.1, clones=7),
    ),
}


def check_gpu(length: int = 100) -> None:
    backend = open_backend("gpu")
    print(f"{backend.description}; {backend.versions}")
    corpus = extract(Settings(length=length)).text
    vocabulary = vocabulary_of(corpus)
    text = encode(corpus, vocabulary)

    results = []
    for name, variant in VARIANTS.items():
        for kernel, error in check.kernel_errors(backend, text, len(vocabulary), *variant).items():
            results.append((f"{name}: kernel {kernel}", error, check.KERNEL_TOLERANCE))
        error = check.training_error(backend, text, len(vocabulary), *variant, runs=2)
        results.append((f"{name}: one sweep", error, check.TRAINING_TOLERANCE))
    for name, error, tolerance in results:
        print(f"{name:36} relative error {error:.1e}  {'ok' if error <= tolerance else 'MISMATCH'}")
    if failed := [name for name, error, tolerance in results if error > tolerance]:
        raise HcpError(f"The GPU disagrees with the CPU in {', '.join(failed)}.")
    print("The GPU agrees with the CPU.")
