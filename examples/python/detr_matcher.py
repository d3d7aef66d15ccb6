"""DETR's Hungarian matcher in PyTorch: one call for the whole batch, which stays on the GPU."""

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy, l1_loss
from torch.nn.utils.rnn import pad_sequence

import tutte

IMAGES, QUERIES, CLASSES = 8, 50, 10


def generalised_iou(first: Tensor, second: Tensor) -> Tensor:
    """Of boxes as their centres and sizes, which broadcast."""
    (low, high), (other_low, other_high) = (
        (boxes[..., :2] - boxes[..., 2:] / 2, boxes[..., :2] + boxes[..., 2:] / 2)
        for boxes in (first, second)
    )
    shared = (high.minimum(other_high) - low.maximum(other_low)).clamp(min=0).prod(-1)
    union = first[..., 2:].prod(-1) + second[..., 2:].prod(-1) - shared
    hull = (high.maximum(other_high) - low.minimum(other_low)).prod(-1)
    return shared / union - (hull - union) / hull


def matching_costs(logits: Tensor, boxes: Tensor, classes: Tensor, truths: Tensor) -> Tensor:
    """`[images, queries, objects]`, with DETR's weights."""
    chances = logits.softmax(-1).gather(2, classes[:, None].expand(-1, logits.shape[1], -1))
    return (
        -chances
        + 5 * torch.cdist(boxes, truths, p=1)
        - 2 * generalised_iou(boxes[:, :, None], truths[:, None])
    )


def match(costs: Tensor, counts: list[int]) -> tuple[Tensor, ...]:
    """Each matched pair's image, query and object.

    An image has only its first `counts` objects; the rest is padding.
    """
    return tutte.assign(costs, sizes=[(costs.shape[1], count) for count in counts]).pairs()


def main() -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(0)
    counts = torch.randint(0, 12, [IMAGES]).tolist()
    classes = pad_sequence([torch.randint(CLASSES, [count]) for count in counts], batch_first=True).to(device)
    truths = pad_sequence([0.1 + 0.5 * torch.rand(count, 4) for count in counts], batch_first=True).to(device)

    # Free parameters stand in for a network. The last class is "no object".
    logits = torch.randn(IMAGES, QUERIES, CLASSES + 1).to(device).requires_grad_()
    raw_boxes = torch.randn(IMAGES, QUERIES, 4).to(device).requires_grad_()
    optimiser = torch.optim.Adam([logits, raw_boxes], lr=0.05)
    for _ in range(150):
        boxes = raw_boxes.sigmoid()
        images, queries, objects = match(
            matching_costs(logits.detach(), boxes.detach(), classes, truths), counts
        )
        wanted = torch.full([IMAGES, QUERIES], CLASSES, device=device)
        wanted[images, queries] = classes[images, objects]
        found, true = boxes[images, queries], truths[images, objects]
        loss = cross_entropy(logits.transpose(1, 2), wanted) + 5 * l1_loss(found, true)
        optimiser.zero_grad()
        (loss + 2 * (1 - generalised_iou(found, true)).mean()).backward()
        optimiser.step()

    is_right = (logits.argmax(-1)[images, queries] == wanted[images, queries]) & (
        generalised_iou(found, true) > 0.8
    )
    print(f"{is_right.sum()} of {sum(counts)} objects have a query with their class and their box.")
    idle, others = (logits.argmax(-1) == CLASSES).sum(), wanted.numel() - sum(counts)
    print(f"{idle} of the other {others} queries say 'no object'.")


if __name__ == "__main__":
    main()
