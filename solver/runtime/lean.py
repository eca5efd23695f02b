"""A shorter way through numba's compiler, for kernels that are plain loops over arrays."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

from numba.core.compiler import CompilerBase, DefaultPassBuilder

# They serve features that a lean kernel lacks. LLVM builds its own SSA form.
_SKIPPED_PASSES = {
    "WithLifting",
    "InlineClosureLikes",
    "RewriteDynamicRaises",
    "MakeFunctionToJitFunction",
    "InlineInlinables",
    "FindLiterallyCalls",
    "LiteralUnroll",
    "ReconstructSSA",
    "LiteralPropagationSubPipelinePass",
    "PreLowerStripPhis",
    "InlineOverloads",
}


class _RememberingTypes:
    """numba's typing context, but it types `a + b` once for each pair of types, not at each use."""

    _signatures: ClassVar[dict[Any, Any]] = {}

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def resolve_function_type(self, function: Any, args: Any, keywords: Any) -> Any:
        key = function, *args, *dict(keywords).items()
        if not self._signatures.get(key):
            self._signatures[key] = self._context.resolve_function_type(function, args, keywords)
        return self._signatures[key]


class LeanCompiler(CompilerBase):
    """Compiles in much less time, to code that is as fast.

    A kernel may not raise, define a function, or index a tuple of mixed types. Each of its
    variables has one type throughout: an integer that is later given a float is a float.
    """

    def define_pipelines(self) -> list[Any]:
        state = self.state
        state.typingctx = _RememberingTypes(state.typingctx)
        pipeline = DefaultPassBuilder.define_nopython_pipeline(state)
        pipeline.passes = [one for one in pipeline.passes if one[0].__name__ not in _SKIPPED_PASSES]
        pipeline.finalize()
        codegen = state.targetctx.codegen()
        state.library = codegen.create_library(state.func_id.func_qualname)
        state.library.enable_object_caching()
        state.library.add_ir_module = partial(_add_module, state.library.add_ir_module)
        # numba would optimise each function, and then once more with the whole module.
        state.library._optimize_functions = partial(_set_layout, codegen._data_layout)
        return [pipeline]


def _add_module(add: Callable[[Any], None], module: Any) -> None:
    """The wrapper that unpacks Python's arguments runs once a call, so it is not optimised."""
    for function in module.functions:
        if module.name == "wrapper" and not function.is_declaration:
            function.attributes.add("noinline")
            function.attributes.add("optnone")
    add(module)


def _set_layout(layout: str, module: Any) -> None:
    module.data_layout = layout
