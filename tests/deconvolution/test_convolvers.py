import numpy as np
import pytest
import torch
from scipy import ndimage

from cytoloom import deconvolve
from cytoloom.deconvolution import convolution


@pytest.mark.parametrize("shape", [(1, 1, 16), (6, 30, 48), (15, 25, 80), (8, 27, 128)])
def test_the_cpus_fft_convolves_as_scipy_does(shape, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3")
    image, psf = (np.random.default_rng(0).random(size, np.float32) for size in (shape, (3, 5, 3)))
    stack, result = convolution.convolver(psf, shape, torch.device("cpu")), np.empty_like(image)
    stack.visit(lambda part, _: image[part], read=False)
    stack.filter()
    stack.visit(result.__setitem__)
    np.testing.assert_allclose(result, ndimage.convolve(image, psf, mode="wrap"), rtol=1e-5)


def test_the_gpus_code_gives_the_cpus_result(monkeypatch):
    rng = np.random.default_rng(0)
    image = ndimage.gaussian_filter(1000.0 * (rng.random((13, 37, 41)) > 0.99), 1.5) + rng.normal(
        size=(13, 37, 41)
    )
    psf = ndimage.gaussian_filter(np.pad(rng.random((3, 3, 3)), 4), 1.2)
    expected = deconvolve(image, psf)
    monkeypatch.setattr(convolution, "CpuConvolver", lambda kernel: convolution.TorchConvolver(kernel, "cpu"))
    np.testing.assert_allclose(deconvolve(image, psf), expected, atol=2e-3)
