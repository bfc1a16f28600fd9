"""Replays a table of launches in compiled code: the CPU's counterpart of a CUDA graph.

Each launch has a share for each thread. A thread does its own, and then any that nobody has
claimed, so that on a busy machine the work does not wait for a thread without a core.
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
from hcp.backends.cpu.table import CANCELLED, CLAIMS, FINISHED, LAUNCH, SIGNAL_SPACING, Op

_X86 = platform.machine() == "x86_64"
_FLUSH_DENORMALS = 0x8040
_SPINS_TO_STEAL, _SPINS_TO_YIELD = 2000, 4000


@intrinsic
def _atomic_add(_: Any, address: Any, amount: Any) -> Any:
    def generate(context: Any, builder: Any, _: Any, args: Any) -> None:
        place = builder.inttoptr(args[0], args[1].type.as_pointer())
        builder.atomic_rmw("add", place, args[1], "acq_rel")

    return types.none(int64, int64), generate


@intrinsic
def _atomic_raise(_: Any, address: Any, least: Any) -> Any:
    """Make the number at least this large, and return what it was."""

    def generate(context: Any, builder: Any, _: Any, args: Any) -> Any:
        place = builder.inttoptr(args[0], args[1].type.as_pointer())
        return builder.atomic_rmw("max", place, args[1], "acq_rel")

    return int64(int64, int64), generate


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


@inlined
def _part(count: int, unit: int, share: int, shares: int) -> range:
    """One of some equal parts, which are rounded up to whole units."""
    size = -(-count // (shares * unit)) * unit
    return range(min(count, share * size), min(count, (share + 1) * size))


@compiled
def _do_share(launch: Any, share: int, shares: int, panel: int) -> None:
    """A share is some of the rows, or for a product with few rows, as in recall, some columns."""
    rows = launch.layouts[0, 2]
    if launch.op == Op.matmul and rows < TILE_ROWS:
        columns = _part(launch.layouts[0, 3], LANES, share, shares)
        first, count = columns.start, columns.stop - columns.start
        for run in range(launch.runs if count else 0):
            out = columns_of(_matrix(launch, 0, run), first, count)
            b = columns_of(_matrix(launch, 2, run), first, count)
            matmul(
                range(rows), out, _matrix(launch, 1, run), b, launch.scalars[0] != 0, panel, None
            )
    else:
        own = _part(rows, TILE_ROWS, share, shares)
        for run in range(launch.runs if own.stop > own.start else 0):
            _dispatch(launch, run, own, panel)


@inlined
def _claim(signals: int, share: int, turn: int) -> bool:
    """Whether this thread is the first to ask for this share of this turn."""
    return _atomic_raise(signals + 8 * (CLAIMS + SIGNAL_SPACING * share), turn + 1) <= turn


def replay(
    table: int, launches: int, repeats: int, thread: int, threads: int, signals: int, panel: int
) -> None:
    """Work as one of the threads. `table`, `signals` and `panel` are addresses.

    A turn is one launch in one repeat. The next begins when all its shares are finished.
    """
    callers_mode = _float_mode(_FLUSH_DENORMALS, -1)
    finished = signals + 8 * FINISHED
    turn = 0
    while turn < repeats * launches and not _atomic_read(signals + 8 * CANCELLED):
        launch = carray(pointer(table), launches, LAUNCH)[turn % launches]
        asked = spins = 0
        while _atomic_read(finished) < (turn + 1) * threads:
            if asked == 0 or (asked < threads and spins > _SPINS_TO_STEAL):
                share = (thread + asked) % threads
                asked += 1
                if _claim(signals, share, turn):
                    _do_share(launch, share, threads, panel)
                    _atomic_add(finished, 1)
            elif spins > _SPINS_TO_YIELD:
                if _atomic_read(signals + 8 * CANCELLED):
                    break
                _yield_core()
            spins += 1
        turn = _atomic_read(finished) // threads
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
