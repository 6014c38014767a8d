"""Write three folders of skins for the study of skins: python examples/studies/skins.py FOLDER"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from knockback.render.skins import generated_skins

blotches = np.random.default_rng(0).integers(0, 256, (100, 16, 16, 4), np.uint8).repeat(4, 1).repeat(4, 2)
blotches[..., 3] = 0  # no overlay; the base layer is always drawn
sets = {
    "one": generated_skins().sheets[:1],
    "unseen": generated_skins(seed=1).sheets,  # of the same kinds as the usual ones
    "blotched": blotches,
}
for name, sheets in sets.items():
    (folder := Path(sys.argv[1]) / name).mkdir(parents=True)
    for index, sheet in enumerate(sheets):
        Image.fromarray(sheet).save(folder / f"{index}.png")
