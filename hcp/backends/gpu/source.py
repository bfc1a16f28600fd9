"""The CUDA source, and what the signatures of its operations say."""

import re
from pathlib import Path

HERE = Path(__file__).parent
_DEFINED = "\n".join(
    (HERE / name).read_text(encoding="utf-8") for name in ("views.cu", "matmul.cu", "kernels.cu")
)
_SIGNATURES = dict(re.findall(r"^OPERATION hcp_(\w+)\((.*?)\)", _DEFINED, re.M | re.S))
CODES = {name: code for code, name in enumerate(_SIGNATURES)}
# For each operation, how it uses each array: `Out`, `In` or `Any`, as in views.cu.
ACCESS = {name: re.findall(r"(\w+)<", parameters) for name, parameters in _SIGNATURES.items()}
# These forms are right to two units in the last place, and have no branch to hold up the loads.
OPTIONS = ("--prec-div=false", "--prec-sqrt=false")


def source() -> str:
    head = "template <bool PRODUCTS> FUNCTION void dispatch(const Launch& launch, Rows rows) {"
    dispatch = [head, "switch (launch.operation) {", *map(_case, CODES), "}}"]
    return "\n".join([_DEFINED, *dispatch, (HERE / "replay.cu").read_text(encoding="utf-8")])


def _case(name: str) -> str:
    arrays = [f"launch.arrays[{n}]" for n in range(len(ACCESS[name]))]
    scalars = [f"launch.scalars[{n}]" for n in range(_SIGNATURES[name].count(" float "))]
    guard = "if (PRODUCTS) " if name == "matmul" else ""
    return f"case {CODES[name]}: {guard}hcp_{name}(rows, {', '.join(arrays + scalars)}); break;"
