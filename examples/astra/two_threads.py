"""Projects one image at two sets of angles with the ASTRA Toolbox, on a pool of two threads."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import astra
import numpy as np

IMAGE = np.random.default_rng(0).random((1024, 1024), np.float32)


def project(first_angle: float) -> Any:
    beams = astra.create_proj_geom("parallel", 1, 1536, first_angle + np.linspace(0, np.pi, 720))
    projector = astra.create_projector("cuda", beams, astra.create_vol_geom(*IMAGE.shape))
    return astra.create_sino(IMAGE, projector)[1]


def main() -> None:
    alone = {angle: project(angle) for angle in (0.0, 0.7)}
    angles = [*alone] * 25
    with ThreadPoolExecutor(2) as pool:
        wrong = sum(not np.allclose(result, alone[angle])
                    for angle, result in zip(angles, pool.map(project, angles)))
    print(f"{wrong} of {len(angles)} projections wrong")


if __name__ == "__main__":
    main()
