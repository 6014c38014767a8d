"""Skins from a user's folder."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from knockback.errors import UserError
from knockback.render.skin_files import load_skins


def noise(height=64):
    sheet = np.random.default_rng(0).integers(0, 256, (height, 64, 4), np.uint8)
    sheet[..., 3] = 255
    return sheet


def loaded(folder, image, **options):
    (image if isinstance(image, Image.Image) else Image.fromarray(image)).save(folder / "a.png", **options)
    wardrobe = load_skins(folder)
    return wardrobe.sheets[0], wardrobe.slim[0]


def test_each_file_is_a_sheet_and_an_outfit(tmp_path):
    for name, height in ("a.png", 64), ("b.PNG", 32), (".hidden.png", 5):
        Image.fromarray(noise(height)).save(tmp_path / name)
    (tmp_path / "notes.txt").touch()
    sheets, outfits, slim = load_skins(tmp_path)
    assert (sheets.shape, outfits.tolist(), slim.tolist()) == ((2, 64, 64, 4), [[0] * 3, [1] * 3], [False] * 2)
    assert np.array_equal(sheets[0], noise())


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_any_colour_type_is_read(tmp_path, mode):
    grey = np.full((64, 64), 255 if mode == "1" else 102, np.uint8)
    image = Image.fromarray(grey * np.uint16(257)) if mode == "I;16" else Image.fromarray(grey).convert(mode)
    assert (loaded(tmp_path, image)[0] == [*[grey[0, 0]] * 3, 255]).all()


def test_the_base_is_opaque_and_overlays_keep_their_holes(tmp_path):
    sheet, _ = loaded(tmp_path, Image.new("P", (64, 64)), transparency=0)
    base = np.zeros((64, 64), bool)
    base[:16, :32] = base[16:32, :56] = base[48:, 16:48] = True
    assert np.array_equal(sheet[..., 3], 255 * base)


def test_slim_arms_are_told_by_their_unused_columns(tmp_path):
    sheet = noise()
    sheet[20:32, 54:56, 3] = sheet[52:, 46:48, 3] = 0
    assert loaded(tmp_path, sheet)[1]
    assert not loaded(tmp_path, sheet[:32])[1]


@pytest.mark.parametrize(("right", "left"), [(0, 16), (40, 32)], ids=["leg", "arm"])
def test_an_old_skin_gets_mirrored_left_limbs(tmp_path, right, left):
    old = noise(32)
    sheet, _ = loaded(tmp_path, old)
    for source, target in (0, 8), (4, 4), (8, 0), (12, 12):  # the two sides change places
        assert np.array_equal(sheet[52:, left + target :][:, :4], old[20:, right + source :][:, 3::-1])
    for end in 4, 8:
        assert np.array_equal(sheet[48:52, left + end :][:, :4], old[16:20, right + end :][:, 3::-1])
    assert not sheet[32:48].any()


def test_an_old_skin_has_a_hat_only_if_it_uses_transparency(tmp_path):
    old = noise(32)
    assert not loaded(tmp_path, old)[0][:16, 32:, 3].any()
    old[0, 32, 3] = 0
    assert loaded(tmp_path, old)[0][8:16, 32:, 3].all()


def test_wrong_folders_and_files_are_refused(tmp_path):
    with pytest.raises(UserError, match="no folder"):
        load_skins(tmp_path / "absent")
    with pytest.raises(UserError, match="has 0 PNG files"):
        load_skins(tmp_path)
    with pytest.raises(UserError, match=r"a\.png is 128 x 128"):
        loaded(tmp_path, Image.new("RGB", (128, 128)))
    with pytest.raises(UserError, match=r"a\.png is damaged, or is not a PNG"):
        loaded(tmp_path, Image.new("RGB", (64, 64)), format="JPEG")


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(at=st.integers(0, 300), patch=st.binary(max_size=4))
def test_a_damaged_skin_is_read_or_refused(tmp_path_factory, at, patch):
    folder = tmp_path_factory.getbasetemp() / "damaged skins"
    folder.mkdir(exist_ok=True)
    Image.linear_gradient("L").resize((64, 64)).convert("RGBA").save(folder / "a.png")
    data = (folder / "a.png").read_bytes()
    (folder / "a.png").write_bytes(data[:at] + (patch and patch + data[at + len(patch) :]))  # or cut, if it is empty
    try:
        assert load_skins(folder).sheets.shape == (1, 64, 64, 4)
    except UserError as error:
        assert "a.png" in str(error)
