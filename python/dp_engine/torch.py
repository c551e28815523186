"""The soft best value of any model over arrays, as a function that PyTorch can differentiate.

This module needs PyTorch, which the extra ``dp-engine[torch]`` installs.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd.function import once_differentiable

from ._model import ArrayModel

__all__ = ["soft_best"]


def soft_best(
    model: Callable[..., ArrayModel],
    /,
    *args: Any,
    temperature: float = 1,
    threads: int | None = None,
    memory_limit: float | None = None,
    time_limit: float | None = None,
    **kwargs: Any,
) -> torch.Tensor:
    """Find the soft best value of a model whose weights are tensors.

    The work is done on the CPU, in float64. The backward pass is a run of its own, and cannot be
    differentiated again.

    Parameters
    ----------
    model : callable
        `chain`, `shifts`, `lattice`, `spans` or `segments`.
    *args, **kwargs
        The arguments of `model`, any of which may be a tensor.
    temperature, threads, memory_limit, time_limit
        As for `Model.soft_best`. The limits hold for each pass.

    Returns
    -------
    torch.Tensor
        Of shape (B,), or a scalar without a batch. It has the widest float type among the tensors,
        and the device of the first that holds floats.

    Examples
    --------
    >>> import dp_engine as dp
    >>> emission = torch.zeros(3, 2, requires_grad=True)
    >>> soft_best(dp.chain, emission, torch.zeros(2, 2)).backward()
    >>> emission.grad[0]
    tensor([0.5000, 0.5000])
    """
    arguments = inspect.signature(model).bind(*args, **kwargs).arguments
    tensors = {name: own for name, own in arguments.items() if isinstance(own, torch.Tensor)}
    arrays = {name: _array(tensor) for name, tensor in tensors.items()}
    stated = model(**(arguments | arrays))
    options = {"threads": threads, "memory_limit": memory_limit, "time_limit": time_limit}
    value: torch.Tensor = _SoftBest.apply(  # type: ignore[no-untyped-call, unused-ignore]
        stated, {"temperature": temperature, **options}, list(tensors), *tensors.values()
    )
    return value


def _array(tensor: torch.Tensor) -> Any:
    """Share a tensor's memory, if it is on the CPU and NumPy has its type."""
    is_short = tensor.is_floating_point() and tensor.element_size() < 4
    return (tensor.float() if is_short else tensor).numpy(force=True)


class _SoftBest(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any,
        model: ArrayModel,
        options: dict[str, Any],
        names: list[str],
        *tensors: torch.Tensor,
    ) -> torch.Tensor:
        ctx.model, ctx.options, ctx.names = model, options, names
        # The model reads these in place, so PyTorch must refuse a backward pass after a change.
        ctx.save_for_backward(*tensors)
        value = torch.as_tensor(model.soft_best(**options))
        floats = [tensor for tensor in tensors if tensor.is_floating_point()]
        if not floats:
            return value
        dtype = functools.reduce(torch.promote_types, (tensor.dtype for tensor in floats))
        return value.to(floats[0].device, dtype)

    @staticmethod
    @once_differentiable
    def backward(ctx: Any, scales: torch.Tensor) -> tuple[torch.Tensor | None, ...]:
        needs = ctx.needs_input_grad[3:]
        wanted = [name for name, is_needed in zip(ctx.names, needs, strict=True) if is_needed]
        tensors = ctx.saved_tensors
        _, gradients = ctx.model.gradient(wrt=wanted, scales=_array(scales), **ctx.options)
        given = (
            torch.from_numpy(gradients[name]).to(tensor) if name in gradients else None
            for name, tensor in zip(ctx.names, tensors, strict=True)
        )
        return (None, None, None, *given)
