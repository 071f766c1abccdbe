"""The frame filter in PyTorch and CuPy, for gpu_peers.py. A method takes what wraps its stages, such as torch.compile.

The default mode follows the field of view by our rules, but keeps the least margin, and scales in floats.
"""
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cupy as cp
import imageio.v3 as imageio
import numpy as np
import torch
import torch.nn.functional as F
from cupyx.scipy import ndimage
from torch import Tensor

Wrap = Callable[[Any], Any]
DARK, WORK, RAYS, STEP = 20, (512, 910), 32, 4


def filmed(paths: list[Path], count: int, size: tuple[int, ...]) -> Tensor:
    stills = [F.interpolate(torch.as_tensor(imageio.imread(path)).cuda().permute(2, 0, 1)[None].float(), size, mode="bilinear") for path in paths]
    return torch.cat([stills[i % len(stills)] for i in range(count)]).round().byte().permute(0, 2, 3, 1).contiguous()


def grey_of(frames: Tensor) -> Tensor:
    rgb = frames.int()
    return ((299 * rgb[..., 0] + 587 * rgb[..., 1] + 114 * rgb[..., 2] + 500) // 1000).float()


def in_blocks(pixels: Tensor) -> Tensor:
    rows, columns = (n // 64 for n in pixels.shape[1:])
    top, left = (n % 64 // 2 for n in pixels.shape[1:])
    return pixels[:, top:top + 64 * rows, left:left + 64 * columns].reshape(-1, rows, 64, columns, 64).sum((2, 4), dtype=torch.int32)


def block_sums(grey: Tensor, inner: Tensor | bool = True) -> Tensor:
    grey = F.pad(grey, (1, 1, 1, 1), mode="replicate")
    across, down = grey[:, :, 2:] - grey[:, :, :-2], grey[:, 2:] - grey[:, :-2]
    gx = across[:, :-2] + 2 * across[:, 1:-1] + across[:, 2:]
    gy = down[:, :, :-2] + 2 * down[:, :, 1:-1] + down[:, :, 2:]
    edge = F.pad(((gx * gx + gy * gy > 7081) & inner).to(torch.uint8), (1, 1, 0, 1))
    return in_blocks(edge[:, :-1, 1:-1] * (edge[:, :-1, 2:] + edge[:, 1:, 1:-1] + 2 * edge[:, 1:, 2:] + 2 * edge[:, 1:, :-2]))


def whole_frame(wrap: Wrap) -> Any:
    return wrap(lambda frames: block_sums(grey_of(frames)))


def tissue_scores(frames: Tensor, fields: Tensor, inner: Tensor) -> Tensor:
    grey = F.interpolate(grey_of(frames)[:, None], WORK, mode="bilinear", antialias=True)[:, 0].round()
    counted = 2 * in_blocks(fields) >= 64 * 64
    return ((block_sums(grey, inner) > 25) & counted).sum((1, 2)) / counted.sum((1, 2))


def rays_of(height: int, width: int) -> list[Tensor]:
    """Return the row and the column of each step of each ray. Short rays repeat their last."""
    def side(length: int, breadth: int) -> list[Tensor]:
        along = STEP * torch.arange((max(height, width) - 1) // STEP + 1).clamp(max=(length - 1) // STEP).expand(RAYS, -1)
        lines = ((2 * torch.arange(RAYS) + 1) * breadth // (2 * RAYS))[:, None].expand_as(along)
        return [torch.cat([lines, lines]), torch.cat([along, length - 1 - along])]
    return [torch.cat(pair).cuda() for pair in zip(side(width, height), side(height, width)[::-1])]


def first(marked: Tensor) -> Tensor:
    return torch.where(marked, torch.arange(marked.shape[-1], device=marked.device), marked.shape[-1]).amin(-1)


def hits_of(frames: Tensor, rows: Tensor, columns: Tensor) -> Tensor:
    """Return each ray's steps to light, and how much the light rises there."""
    light = frames[:, rows, columns].amax(-1).long()
    steps = first(light > DARK)
    before, after = (light.gather(2, (steps + i).clamp(0, rows.shape[1] - 1)[..., None])[..., 0] for i in (-1, 1))
    return torch.stack([steps, after - before], 1)


def lit_in(frame: Tensor) -> Tensor:
    return F.interpolate((frame.amax(2) > DARK).float()[None, None], WORK, mode="nearest-exact")[0, 0] > 0


def solid(lit: Tensor) -> Tensor:
    parts, _ = ndimage.label(cp.asarray(lit))
    dark, _ = ndimage.label(cp.pad(parts != 1 + cp.bincount(parts.ravel())[1:].argmax(), 1, constant_values=True))
    return torch.as_tensor((dark != dark[0, 0])[1:-1, 1:-1], device=lit.device)  # far quicker than binary_fill_holes


def tissue(wrap: Wrap, size: tuple[int, int] = (1080, 1920)) -> Callable[[Tensor], Tensor]:
    scores, hits, lit_part, rays = wrap(tissue_scores), wrap(hits_of), wrap(lit_in), rays_of(*size)
    rows, columns = ((2 * at + 1) * to // (2 * length) for at, to, length in zip(rays, WORK, size))

    def run(frames: Tensor) -> Tensor:
        views: list[Tensor] = []
        chosen, enters, lit = [], np.zeros(4 * RAYS), np.zeros(4 * RAYS)
        for i, (steps, rises) in enumerate(hits(frames, *rays).cpu().numpy()):
            moved = not views or ((steps > enters + 2) & (rises > 2 * DARK)).sum() >= 6
            if moved or (steps < lit - 2).sum() >= 3:
                views.append(solid(lit_part(frames[i]) if moved else lit_part(frames[i]) | views[-1]))
                enters, lit = first(views[-1][rows, columns]).cpu().numpy(), steps if moved else np.minimum(lit, steps)
            chosen.append(len(views) - 1)
        fields, which = torch.stack(views), torch.tensor(chosen).cuda()
        inner = torch.as_tensor(ndimage.minimum_filter(cp.asarray(fields.byte()), (1, 17, 17), mode="constant") > 0, device=fields.device)
        return scores(frames, fields[which], inner[which]).cpu()

    return run
