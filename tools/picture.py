"""The README's picture, from the demo's generated scene. usage: picture.py OUT.jpg"""

import sys

from common import cv2, np
from episodes import Episode

from ssi_tdt_ros.interface.drawing import annotate
from ssi_tdt_ros.scenes.clips import CLIPS

SHOWN = (15, 82, 115, 290)

images, labels = zip(*CLIPS["demo"].frames(), strict=True)
estimates = [each.estimate for each in Episode.of(images, labels).run().results]
tiles = [
    np.pad(annotate(images[i], estimates[i]), ((2, 2), (2, 2), (0, 0)), constant_values=255)
    for i in SHOWN
]
cv2.imwrite(
    sys.argv[1],
    np.vstack([np.hstack(tiles[:2]), np.hstack(tiles[2:])]),
    [cv2.IMWRITE_JPEG_QUALITY, 82],
)
