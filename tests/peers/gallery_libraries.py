"""The methods of notebooks/gallery as scikit-image and SimpleITK do them, on the CPU. gallery.py runs them."""
import os
from types import SimpleNamespace as Arrays

import numpy as np
import SimpleITK as sitk
from skimage import filters, restoration, transform

sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(len(os.sched_getaffinity(0)))


def deconvolve(x: Arrays) -> np.ndarray:
    return restoration.richardson_lucy(x.stack.astype("f4"), x.psf, 30, clip=False)


def denoise(x: Arrays) -> np.ndarray:
    return restoration.denoise_tv_chambolle(x.noisy.astype("f4"), 20, eps=0, max_num_iter=51)


def vessels(x: Arrays) -> np.ndarray:
    return np.max([filters.frangi(x.scan, [s], gamma=15 / s**2, black_ridges=False) for s in (1, 1.5, 2.5)], 0)


def rigid(x: Arrays) -> np.ndarray:
    fixed, moving = (sitk.GetImageFromArray(a.astype("f4")) for a in (x.a, x.b))
    motion, method = sitk.Euler3DTransform([(len(x.a) - 1) / 2] * 3), sitk.ImageRegistrationMethod()
    method.SetMetricAsMeanSquares()
    method.SetOptimizerAsRegularStepGradientDescent(2, 0.01, 200, gradientMagnitudeTolerance=1e-8)
    method.SetOptimizerScalesFromPhysicalShift()
    method.SetShrinkFactorsPerLevel([8, 4, 2])
    method.SetSmoothingSigmasPerLevel([4, 2, 1])
    method.SetInitialTransform(motion)
    method.Execute(fixed, moving)
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = np.reshape(motion.GetMatrix(), (3, 3))[::-1, ::-1], motion.TransformPoint((0, 0, 0))[::-1]
    return pose


def demons(x: Arrays) -> np.ndarray:
    method = sitk.DemonsRegistrationFilter()
    method.SetNumberOfIterations(50)
    method.SetStandardDeviations(1.5)
    method.SetIntensityDifferenceThreshold(0)
    method.SetMaximumRMSError(0)
    field = sitk.GetArrayFromImage(method.Execute(sitk.GetImageFromArray(x.a), sitk.GetImageFromArray(x.b)))
    return np.indices(x.a.shape) + np.moveaxis(field, 3, 0)[::-1]


def angles(x: Arrays) -> np.ndarray:
    return np.linspace(0, 180, len(x.sinogram), endpoint=False)


def fbp(x: Arrays) -> np.ndarray:
    return transform.iradon(x.sinogram.T, angles(x))


def sirt(x: Arrays) -> np.ndarray:
    """The notebook's iteration, on scikit-image's projectors."""
    def back(sinogram: np.ndarray) -> np.ndarray:
        return transform.iradon(sinogram, angles(x), filter_name=None) * 2 / np.pi

    image, lengths = fbp(x), np.maximum(transform.radon(back(np.ones_like(x.sinogram.T)), angles(x)), 1)
    for _ in range(20):
        image = np.maximum(image + back((x.sinogram.T - transform.radon(image, angles(x))) / lengths), 0)
    return image
