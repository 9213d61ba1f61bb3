import numpy as np
import pyproj
import pytest

from wayfold.tracks import Tracks
from wayfold.tracks.measure import in_space, on_surface, step_lengths


@pytest.mark.parametrize(("spread", "error"), [(1e-4, 1e-6), (0.03, 1e-6), (1, 1e-5), (30, 0.01)])
def test_steps_agree_with_geodesics_anywhere(spread, error):
    rng = np.random.default_rng(0)
    start = rng.uniform([-180, -90], [180, 90], (20_000, 1, 2))
    lon, lat = (start + rng.normal(0, spread, (20_000, 2, 2))).reshape(-1, 2).T
    tracks = Tracks(
        (lon + 180) % 360 - 180, lat.clip(-89.999, 89.999), np.arange(20_001) * 2, geographic=True
    )
    expected = pyproj.Geod(ellps="WGS84").inv(tracks.x[::2], tracks.y[::2], tracks.x[1::2], tracks.y[1::2])[2]
    np.testing.assert_allclose(step_lengths(tracks)[1::2], expected, rtol=error, atol=1e-6)
    assert not step_lengths(tracks)[::2].any()
    np.testing.assert_allclose(on_surface(in_space(tracks), True), [tracks.x, tracks.y], atol=1e-7)
