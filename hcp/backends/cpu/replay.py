"""Replays a table of launches in compiled code: the CPU's counterpart of a CUDA graph.

Every thread walks the whole table, takes its share of each launch's rows, and waits for the others.
"""

import inspect
import platform
from typing import Any

from llvmlite import binding as llvm
from numba import carray, cfunc, int32, int64, types, void
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from hcp.backends.cpu import kernels
from hcp.backends.cpu.matmul import TILE_ROWS, matmul
from hcp.backends.cpu.simd import (
    INT32,
    LANES,
    VOID,
    Matrix,
    call,
    columns_of,
    compiled,
    inlined,
    pointer,
)
from hcp.backends.cpu.table import ARRIVALS, CANCELLED, LAUNCH, Op

_X86 = platform.machine() == "x86_64"
_FLUSH_DENORMALS = 0x8040


@intrinsic
def _atomic_add(_: Any, address: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        place = builder.inttoptr(args[0], args[1].type.as_pointer())
        builder.atomic_rmw("add", place, args[1], "acq_rel")

    return types.none(int64, int64), generate


@intrinsic
def _atomic_read(_: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        place = builder.inttoptr(args[0], args[0].type.as_pointer())
        return builder.load_atomic(place, "acquire", 8)

    return int64(int64), generate


@intrinsic
def _yield_core(_: Any) -> Any:
    return int32(), lambda context, builder, *_: call(builder, "sched_yield", INT32)


@intrinsic
def _float_mode(_: Any, setting: Any, keeping: Any) -> Any:
    """Set and keep these bits of x86's control register, and return its old value.

    x86 computes with denormal numbers very slowly. Arm needs no such care.
    """

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        slot = cgutils.alloca_once_value(builder, INT32(0))
        if _X86:
            call(builder, "llvm.x86.sse.stmxcsr", VOID, slot)
        old = builder.load(slot)
        if _X86:
            builder.store(builder.or_(builder.and_(old, args[1]), args[0]), slot)
            call(builder, "llvm.x86.sse.ldmxcsr", VOID, slot)
        return old

    return int32(int32, int32), generate


@inlined
def _meet(signals: int, arrivals: int) -> bool:
    """Wait until the threads have arrived this often in all. False if the replay is cancelled."""
    _atomic_add(signals + 8 * ARRIVALS, 1)
    spins = 0
    while not _atomic_read(signals + 8 * CANCELLED):
        if _atomic_read(signals + 8 * ARRIVALS) >= arrivals:
            return True
        spins += 1
        if spins > 4000:
            _yield_core()
    return False


@inlined
def _matrix(launch: Any, index: int, run: int) -> Matrix:
    """One run's part of the launch's array of this index."""
    at = launch.layouts
    start = at[index, 0] + run * at[index, 1]
    return Matrix(start, at[index, 2], at[index, 3], at[index, 4], at[index, 5])


@compiled
def _dispatch(launch: Any, run: int, rows: range, panel: int) -> None:
    """Call the launch's kernel on these rows of one run."""
    a, b, c = _matrix(launch, 0, run), _matrix(launch, 1, run), _matrix(launch, 2, run)
    d, e, f = _matrix(launch, 3, run), _matrix(launch, 4, run), _matrix(launch, 5, run)
    op, scalars = launch.op, launch.scalars
    if op == Op.matmul:
        matmul(rows, a, b, c, scalars[0] != 0, panel, None)
    elif op == Op.rounded_matmul:
        matmul(rows, a, b, c, scalars[0] != 0, panel, True)
    elif op == Op.pair_rows:
        kernels.pair_rows(rows, a, b)
    elif op == Op.pair_columns:
        kernels.pair_columns(rows, a, b)
    elif op == Op.read:
        kernels.read(rows, a, b, c, d)
    elif op == Op.carry:
        kernels.carry(rows, a, b, c, int(scalars[0]))
    elif op == Op.sigmoid:
        kernels.sigmoid(rows, a, b, c, scalars[0], scalars[1])
    elif op == Op.gather:
        kernels.gather(rows, a, b, c)
    elif op == Op.squared:
        kernels.squared(rows, a, b, c, d)
    elif op == Op.squared_error:
        kernels.squared_error(rows, a, b, c, d, e, f)
    elif op == Op.add:
        kernels.add(rows, a, b)
    elif op == Op.softmax:
        kernels.softmax(rows, a, b, c)
    elif op == Op.average:
        kernels.average(rows, a, b, c, d)
    elif op == Op.output_error:
        kernels.output_error(rows, a, b, c, d, e)
    elif op == Op.softmax_back:
        kernels.softmax_back(rows, a, b, c)
    elif op == Op.sigmoid_back:
        kernels.sigmoid_back(rows, a, b, scalars[0])
    elif op == Op.scatter:
        kernels.scatter(rows, a, b, c)
    elif op == Op.scale:
        kernels.scale(rows, a, b, scalars[0], scalars[1])
    elif op == Op.squares:
        kernels.squares(rows, a, b)
    elif op == Op.clip:
        kernels.clip(rows, a, b, scalars[0])
    elif op == Op.momentum:
        kernels.momentum(rows, a, b, c, d, scalars[0])
    elif op == Op.adam:
        kernels.adam(rows, a, b, c, d, e, f, scalars[0], scalars[1], scalars[2])
    elif op == Op.tick:
        kernels.tick(rows, a)
    elif op == Op.choose:
        kernels.choose(rows, a, b, c, d, e)


@compiled
def _by_columns(launch: Any, thread: int, threads: int, panel: int) -> None:
    """One thread's share of a product that has too few rows to divide, as in recall."""
    for run in range(launch.runs):
        out, a, b = _matrix(launch, 0, run), _matrix(launch, 1, run), _matrix(launch, 2, run)
        share = -(-out.columns // (threads * LANES)) * LANES
        first = thread * share
        count = min(share, out.columns - first)
        if count > 0:
            own_out, own_b = columns_of(out, first, count), columns_of(b, first, count)
            matmul(range(out.rows), own_out, a, own_b, launch.scalars[0] != 0, panel, None)


def replay(
    table: int, launches: int, repeats: int, thread: int, threads: int, signals: int, panel: int
) -> None:
    """Do one thread's share of each launch. `table`, `signals` and `panel` are addresses."""
    callers_mode = _float_mode(_FLUSH_DENORMALS, -1)
    arrivals = 0
    for _ in range(repeats):
        for launch in carray(pointer(table), launches, LAUNCH):
            rows = launch.layouts[0, 2]
            share = -(-rows // (threads * TILE_ROWS)) * TILE_ROWS  # rounded up to whole tiles
            mine = range(min(rows, thread * share), min(rows, (thread + 1) * share))
            if launch.op == Op.matmul and rows < TILE_ROWS:
                _by_columns(launch, thread, threads, panel)
            elif mine.stop > mine.start:
                for run in range(launch.runs):
                    _dispatch(launch, run, mine, panel)
            arrivals += threads
            if not _meet(signals, arrivals):
                return
    _float_mode(callers_mode, 0)


def compile_replay(name: str) -> bytes:
    """`replay` as an object file that needs nothing of Numba's to run, under this public name."""
    signature = void(*[int64] * len(inspect.signature(replay).parameters))
    function = cfunc(signature, error_model="numpy")(replay)
    module = llvm.parse_assembly(function.inspect_llvm())
    module.get_function(function.native_name).name = name
    for other in module.functions:
        if other.name != name and not other.is_declaration:
            other.linkage = "internal"

    triple, cpu, features = cpu_target.target_context.codegen().magic_tuple()
    machine = llvm.Target.from_triple(triple).create_target_machine(cpu, features, 3, jit=True)
    # No kernel can raise an exception. These passes see that, and drop the calls that report one.
    passes = llvm.create_new_module_pass_manager()
    passes.add_ipsccp_pass()
    passes.add_simplify_cfg_pass()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))
    return bytes(machine.emit_object(module))
