"""Image and video models written with torch.nn."""

import torch
import torch.nn.functional as F
from torch import nn

from .case import Case
from .inputs import floats


def unet_block(inputs, outputs):
    return nn.Sequential(
        nn.Conv2d(inputs, outputs, 3, padding=1), nn.GroupNorm(2, outputs), nn.SiLU()
    )


class UNet(nn.Module):
    def __init__(self):
        super().__init__()
        self.down = nn.ModuleList([unet_block(3, 8), unet_block(8, 16), unet_block(16, 16)])
        self.up = nn.ModuleList([unet_block(32, 16), unet_block(16, 8)])
        self.enlarge = nn.ConvTranspose2d(16, 8, 2, stride=2)
        self.head = nn.Conv2d(8, 2, 1)

    def forward(self, x):
        full = self.down[0](x)
        half = self.down[1](F.max_pool2d(full, 2))
        y = self.down[2](F.max_pool2d(half, 2))

        y = F.interpolate(y, scale_factor=2, mode="bilinear", align_corners=True)
        y = self.up[0](torch.cat([y, half], 1))
        y = self.up[1](torch.cat([self.enlarge(y), full], 1))
        return self.head(y)


class SpatialTransformer(nn.Module):
    def __init__(self):
        super().__init__()
        self.locate = nn.Sequential(
            nn.Conv2d(1, 4, 3), nn.ReLU(), nn.AdaptiveMaxPool2d(2), nn.Flatten(), nn.Linear(16, 6)
        )
        self.identity = torch.eye(2, 3)  # A plain attribute, which is exported as a constant.

    def forward(self, x):
        theta = self.identity + 0.1 * self.locate(x).view(-1, 2, 3)
        grid = F.affine_grid(theta, x.size(), align_corners=False)
        return F.grid_sample(x, grid, align_corners=False)


def gan_generator():
    return nn.Sequential(
        nn.Unflatten(1, (16, 1, 1)),
        nn.ConvTranspose2d(16, 16, 4, bias=False),
        nn.BatchNorm2d(16),
        nn.ReLU(inplace=True),
        nn.ConvTranspose2d(16, 8, 4, stride=2, padding=1, bias=False),
        nn.BatchNorm2d(8),
        nn.LeakyReLU(0.2, inplace=True),
        nn.ConvTranspose2d(8, 3, 3, stride=2, padding=1, output_padding=1),
        nn.Tanh(),
    )


def style_transfer():
    return nn.Sequential(
        nn.ReflectionPad2d(2),
        nn.Conv2d(3, 8, 5, stride=2, bias=False),
        nn.InstanceNorm2d(8, affine=True),
        nn.ReLU(),
        nn.Upsample(scale_factor=2),
        nn.Conv2d(8, 3, 3, padding=1, padding_mode="replicate"),
        nn.Sigmoid(),
    )


def super_resolution():
    return nn.Sequential(
        nn.Conv2d(3, 8, 5, padding="same"),
        nn.PReLU(8),
        nn.Conv2d(8, 12, 3, padding=1),
        nn.PixelShuffle(2),
        nn.Hardtanh(),
    )


def video_classifier():
    return nn.Sequential(
        nn.Conv3d(3, 8, 3, padding=1),
        nn.BatchNorm3d(8),
        nn.ReLU(),
        nn.MaxPool3d((1, 2, 2)),
        nn.Conv3d(8, 8, 3, stride=(2, 1, 1), padding=1, groups=2),
        nn.Mish(),
        nn.AdaptiveAvgPool3d(1),
        nn.Flatten(),
        nn.Dropout(),
        nn.Linear(8, 5),
    )


CASES = {
    "unet": Case(UNet, floats(3, 16, 16)),
    "spatial_transformer": Case(SpatialTransformer, floats(1, 12, 12)),
    "gan_generator": Case(gan_generator, floats(16)),
    "style_transfer": Case(style_transfer, floats(3, 16, 16)),
    "super_resolution": Case(super_resolution, floats(3, 8, 8)),
    "video_classifier": Case(video_classifier, floats(3, 4, 8, 8)),
}
