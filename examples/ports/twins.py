"""The PyTorch programs that unet.hpp, gpt.hpp and lstm.hpp are ports of."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional as F
from torch.optim import lr_scheduler

BYTE_VALUES = 256


@dataclass
class Training:
    model: nn.Module
    step: Callable[[int], Tensor]


def double_conv(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding="same", bias=False),
        nn.GroupNorm(4, outputs),
        nn.ReLU(),
        nn.Conv2d(outputs, outputs, 3, padding="same", bias=False),
        nn.GroupNorm(4, outputs),
        nn.ReLU(),
    )


class UNet(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.down1 = double_conv(1, width)
        self.down2 = double_conv(width, 2 * width)
        self.bottom = double_conv(2 * width, 4 * width)
        self.widen2 = nn.ConvTranspose2d(4 * width, 2 * width, 2, stride=2)
        self.up2 = double_conv(4 * width, 2 * width)
        self.narrow1 = nn.Conv2d(2 * width, width, 1)
        self.up1 = double_conv(2 * width, width)
        self.head = nn.Conv2d(width, 3, 1)

    def forward(self, images: Tensor) -> Tensor:
        fine = self.down1(images)
        coarse = self.down2(F.max_pool2d(fine, 2))
        x = self.bottom(F.max_pool2d(coarse, 2))
        x = self.up2(torch.cat([coarse, self.widen2(x)], 1))
        x = F.interpolate(self.narrow1(x), scale_factor=2, mode="bilinear")
        return self.head(self.up1(torch.cat([fine, x], 1)))


def pictures(batch: int, side: int, step: int) -> tuple[Tensor, Tensor]:
    number = (torch.arange(batch) + step * batch).view(-1, 1, 1)
    grid = torch.meshgrid(torch.arange(side), torch.arange(side), indexing="ij")

    def offset(axis: int, multiplier: int) -> Tensor:
        return grid[axis] - number * multiplier % side

    disc = offset(0, 13).square() + offset(1, 29).square() <= side * side // 25
    square = torch.maximum(offset(0, 37).abs(), offset(1, 7).abs()) <= side // 6
    labels = torch.where(disc, 1, torch.where(square, 2, 0))
    stripes = (offset(0, 3) + offset(1, 5) * 3).float().sin() * 0.3
    return ((labels > 0).float() + stripes).unsqueeze(1), labels


def unet(tiny: bool, fused: bool = False) -> Training:
    batch, side, width = (2, 8, 4) if tiny else (8, 64, 16)
    model = UNet(width)
    optimizer = torch.optim.RMSprop(
        model.parameters(), lr=1e-4, eps=1e-4, momentum=0.9, foreach=fused or None
    )
    class_weights = torch.tensor([1.0, 3.0, 3.0])

    def step(number: int) -> Tensor:
        images, labels = pictures(batch, side, number)
        optimizer.zero_grad()
        loss = F.cross_entropy(model(images), labels, weight=class_weights)
        loss.backward()
        optimizer.step()
        return loss.detach()

    return Training(model, step)


def byte_training(
    model: nn.Module,
    optimizer: torch.optim.Optimizer,
    batch: int,
    context: int,
    scheduler: lr_scheduler.LRScheduler | None = None,
) -> Training:
    pairs = ((i * 37 % 97, i * 11 % 89) for i in range(5000))
    text = "".join(f"{a}+{b}={a + b};" for a, b in pairs)
    windows = torch.tensor(list(text.encode())).unfold(0, context + 1, 1)

    def step(number: int) -> Tensor:
        excerpts = windows[(torch.arange(batch) + number * batch) * 7919 % len(windows)]
        optimizer.zero_grad()
        loss = F.cross_entropy(model(excerpts[:, :-1]).flatten(0, 1), excerpts[:, 1:].flatten())
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1)
        optimizer.step()
        if scheduler:
            scheduler.step()
        return loss.detach()

    return Training(model, step)


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm1 = nn.LayerNorm(width)
        self.norm2 = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.Linear(width, 4 * width), nn.GELU("tanh"), nn.Linear(4 * width, width)
        )

    def forward(self, x: Tensor) -> Tensor:
        parts = self.qkv(self.norm1(x)).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(*parts.unbind(), is_causal=True)
        x = x + self.out(mixed.transpose(1, 2).flatten(2))
        return x + self.mlp(self.norm2(x))


class Gpt(nn.Module):  # type: ignore[misc]
    def __init__(self, context: int, width: int, heads: int, layers: int) -> None:
        super().__init__()
        self.tokens = nn.Embedding(BYTE_VALUES, width)
        self.positions = nn.Embedding(context, width)
        self.blocks = nn.ModuleList(Block(width, heads) for _ in range(layers))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, BYTE_VALUES, bias=False)
        self.tokens.weight = self.head.weight

        nn.init.normal_(self.positions.weight, 0, 0.02)
        self.apply(lambda m: isinstance(m, nn.Linear) and nn.init.normal_(m.weight, 0, 0.02))

    def forward(self, ids: Tensor) -> Tensor:
        x = self.tokens(ids) + self.positions(torch.arange(ids.size(1), device=ids.device))
        for block in self.blocks:
            x = block(x)
        return self.head(self.norm(x))


def gpt(tiny: bool, fused: bool = False) -> Training:
    batch, context, width, heads, layers = (2, 4, 8, 2, 1) if tiny else (16, 128, 128, 4, 4)
    warmup_steps, decay_steps = (2, 6) if tiny else (20, 2000)
    model = Gpt(context, width, heads, layers)

    matrices = [p for p in model.parameters() if p.dim() > 1]
    vectors = [p for p in model.parameters() if p.dim() == 1]
    optimizer = torch.optim.AdamW(
        matrices, lr=2e-3, betas=(0.9, 0.95), eps=1e-6, weight_decay=0.1, fused=fused or None
    )
    optimizer.add_param_group({"params": vectors, "weight_decay": 0})

    warmup = lr_scheduler.LinearLR(optimizer, start_factor=0.1, total_iters=warmup_steps)
    decay = lr_scheduler.CosineAnnealingLR(optimizer, decay_steps, eta_min=1e-4)
    scheduler = lr_scheduler.SequentialLR(optimizer, [warmup, decay], [warmup_steps])
    return byte_training(model, optimizer, batch, context, scheduler)


class ByteLstm(nn.Module):  # type: ignore[misc]
    def __init__(self, embedding: int, hidden: int) -> None:
        super().__init__()
        self.embed = nn.Embedding(BYTE_VALUES, embedding)
        self.lstm = nn.LSTM(embedding, hidden, num_layers=2, batch_first=True)
        self.head = nn.Linear(hidden, BYTE_VALUES)

    def forward(self, ids: Tensor) -> Tensor:
        features, _ = self.lstm(self.embed(ids))
        return self.head(features)


def lstm(tiny: bool, fused: bool = False) -> Training:
    batch, context, embedding, hidden = (2, 4, 3, 5) if tiny else (32, 64, 64, 256)
    model = ByteLstm(embedding, hidden)
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3, fused=fused or None)
    return byte_training(model, optimizer, batch, context)


TWINS = {"unet": unet, "gpt": gpt, "lstm": lstm}
