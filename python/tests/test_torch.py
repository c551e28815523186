"""The autograd function, against finite differences and PyTorch's own CTC loss."""

import dp_engine as dp
import pytest
import torch
from dp_engine.torch import soft_best

STEPS = [(1, 1), (1, 0), (0, 1)]
CASES = {
    dp.chain: (
        {"emission": (2, 3, 2), "transition": (2, 2), "start": (2,), "finish": (2, 1)},
        {"lengths": torch.tensor([3, 2])},
    ),
    dp.shifts: ({"weight": (3, 1), "arrival": (2, 3, 4), "start": ()}, {"offsets": [0, 1, -2]}),
    dp.lattice: ({"weight": (3, 1, 1), "arrival": (2, 3, 4)}, {"offsets": STEPS, "minimize": True}),
    dp.spans: ({"leaf": (2, 3, 2), "rule": (2, 2, 2), "span": (3, 3, 1), "root": (2,)}, {}),
    dp.segments: ({"weight": (5, 3)}, {"pieces": 2}),
}


@pytest.mark.parametrize("model", CASES, ids=lambda model: model.__name__)
def test_gradcheck(model):
    torch.manual_seed(0)
    shapes, options = CASES[model]
    tensors = [
        torch.randn(shape, dtype=torch.float64, requires_grad=True) for shape in shapes.values()
    ]

    def value(*tensors):
        return soft_best(
            model, **dict(zip(shapes, tensors, strict=True)), **options, temperature=0.7
        )

    assert torch.autograd.gradcheck(value, tensors)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float64])
def test_against_ctc_loss(dtype):
    torch.manual_seed(1)
    logits = torch.randn(4, 30, 6, dtype=dtype, requires_grad=True)
    targets = torch.randint(1, 3, (4, 7))
    frames, letters = torch.tensor([30, 25, 18, 30]), torch.tensor([7, 3, 5, 1])
    scores = logits.log_softmax(-1)
    theirs = torch.nn.functional.ctc_loss(
        scores.transpose(0, 1), targets, frames, letters, reduction="none"
    )

    labels = torch.zeros(4, 15, dtype=torch.long)
    labels[:, 1::2] = targets
    states, last = torch.arange(15), 2 * letters[:, None]
    allowed = torch.ones(4, 1, 3, 15, dtype=torch.bool)
    allowed[:, 0, 2] = labels != labels.roll(-2, 1)
    ours = -soft_best(
        dp.shifts,
        [0, 1, 2],
        allowed.float().log(),
        scores.gather(2, labels[:, None].expand(-1, 30, -1)),
        start=(states == 0).float().log(),
        finish=((states == last) | (states == last - 1)).float().log(),
        lengths=frames,
    )
    assert ours.dtype == dtype
    torch.testing.assert_close(ours, theirs)
    scales = torch.tensor([1, 2, -1, 0.5], dtype=dtype)
    own, other = (
        torch.autograd.grad(loss, logits, scales, retain_graph=True) for loss in (ours, theirs)
    )
    torch.testing.assert_close(own, other, atol=1e-4 if dtype == torch.float32 else 1e-9, rtol=0)


def test_an_expanded_tensor_and_a_short_float_get_their_gradients():
    transition = torch.zeros(2, 2, dtype=torch.bfloat16, requires_grad=True)
    soft_best(dp.chain, torch.zeros(5, 3, 2), transition.expand(5, 2, 2, 2)).sum().backward()
    assert transition.grad.tolist() == [[2.5, 2.5], [2.5, 2.5]]


def test_a_change_before_the_backward_pass_is_refused():
    emission = torch.zeros(3, 2, requires_grad=True).clone()
    value = soft_best(dp.chain, emission, 0)
    emission += 1
    with pytest.raises(RuntimeError, match="inplace"):
        value.backward()
