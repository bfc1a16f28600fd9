"""Compiles `replay` to an object file that needs nothing of Numba's to run."""

import inspect

from llvmlite import binding as llvm
from numba import cfunc, int64, void
from numba.core.registry import cpu_target

from hcp.backends.cpu.replay import replay


def object_code(name: str) -> bytes:
    """For the processor that Numba targets. Its one public function gets this name."""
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
