"""Image models from timm. The ones named test_* are its own tiny members of a family."""

from timm.models import metaformer, mlp_mixer

from .case import Case, from_timm
from .inputs import floats

STAGES = dict(depths=(1, 1, 1, 1), dims=(8, 16, 24, 32))
PATCHES = dict(img_size=32, patch_size=8, embed_dim=32, depth=2, num_heads=4)


def mixer():
    return mlp_mixer.MlpMixer(num_classes=10, img_size=32, patch_size=8, num_blocks=2, embed_dim=32)


CASES = {
    "resnet": from_timm("test_resnet"),
    "resnest": from_timm("resnest14d", channels=(8, 16, 24, 32), stem_width=8),
    "efficientnet": from_timm("test_efficientnet"),
    "mobilenet_v3": from_timm("tf_mobilenetv3_small_075"),
    "regnet": from_timm("regnety_002"),
    "densenet": from_timm("densenet121", growth_rate=8, block_config=(2, 2, 2)),
    "nfnet": from_timm("test_nfnet"),
    "ghostnet": from_timm("ghostnet_050", 32),
    "convnext_v2": from_timm("convnextv2_atto", **STAGES),
    "poolformer": Case(lambda: metaformer.MetaFormer(num_classes=10, **STAGES), floats(3, 64, 64)),
    "mlp_mixer": Case(mixer, floats(3, 32, 32)),
    "deit": from_timm("deit_tiny_distilled_patch16_224", 32, **PATCHES),
    "eva02": from_timm("eva02_tiny_patch14_224", 32, **PATCHES),
    "xcit": from_timm("xcit_nano_12_p8_224", 32, **PATCHES),
    "swin": from_timm(
        "swin_tiny_patch4_window7_224",
        img_size=64,
        embed_dim=16,
        depths=(2, 2),
        num_heads=(2, 4),
        window_size=4,
    ),
    "pvt_v2": from_timm(
        "pvt_v2_b0", depths=(1, 1, 1, 1), embed_dims=(8, 16, 24, 32), num_heads=(1, 2, 2, 4)
    ),
    "levit": from_timm(
        "levit_128s", img_size=64, embed_dim=(32, 48), key_dim=8, depth=(1, 1), num_heads=(2, 4)
    ),
}
