"""The GAN's networks. Like the U-Net, they work on 2x2x2 blocks. Images are (batch, z, y, x)."""

import torch
from torch import Tensor, nn

from cytoloom.segmentation.unet.network import Residual

# Of the correction. At 1, a step of training would move the background by as much as its noise.
_GAIN = 0.3


class Generator(nn.Module):
    """Adds the noise to an image, and a correction that starts at 0 and reaches 3 + 2 * `depth` voxels."""

    def __init__(self, depth: int = 2) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.Conv3d(2 * 8, 32, 3, padding=1), Residual(32, depth), nn.Conv3d(32, 96, 1)
        )
        self.last = nn.Conv3d(48, 8, 1)
        self.scale(0)
        self.to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]

    def forward(self, image: Tensor, noise: Tensor) -> Tensor:
        # The gate multiplies, as noise that grows with the signal needs.
        features = nn.functional.glu(
            self.body(_blocks(torch.asinh(2 * image), torch.asinh(8 * noise))), dim=1
        )
        batch, depth, height, width = image.shape
        change = (
            self.last(features).movedim(1, -1).reshape(batch, depth // 2, height // 2, width // 2, 2, 2, 2)
        )
        return image + noise + _GAIN * change.permute(0, 1, 4, 2, 5, 3, 6).reshape(image.shape)

    @torch.no_grad()
    def scale(self, factor: float) -> None:
        """Multiply the correction."""
        for weight in self.last.parameters():
            weight.mul_(factor)


class Discriminator(nn.Module):
    """Scores patches about two cells wide: enough to judge texture and blur, too little to judge a colony."""

    def __init__(self) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv3d(8, 32, 2),
            nn.LeakyReLU(0.2, True),
            nn.Conv3d(32, 32, 2, stride=2),
            nn.LeakyReLU(0.2, True),
            nn.Conv3d(32, 32, 3, padding=1),
            nn.LeakyReLU(0.2, True),
            nn.Conv3d(32, 1, 1),
        )
        self.to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]

    def forward(self, image: Tensor) -> Tensor:
        # Compressed and sharpened, so that the dim background and the fine grain count beside the cells.
        image = torch.asinh(2 * image)
        return self.layers(_blocks(5 * image[:, 1:-1, 1:-1, 1:-1] - 4 * smoothed(image))).float()


def smoothed(images: Tensor) -> Tensor:
    """The mean of each whole 3x3x3 box."""
    for axis in (1, 2, 3):
        length = images.shape[axis] - 2
        images = (
            images.narrow(axis, 0, length) + images.narrow(axis, 1, length) + images.narrow(axis, 2, length)
        )
    return images / 27


def _blocks(*images: Tensor) -> Tensor:
    batch, depth, height, width = images[0].shape
    z, y, x = depth // 2, height // 2, width // 2
    blocks = torch.stack(images).reshape(-1, batch, z, 2, y, 2, x, 2).permute(1, 2, 4, 6, 0, 3, 5, 7)
    return blocks.reshape(batch, z, y, x, -1).movedim(-1, 1)
