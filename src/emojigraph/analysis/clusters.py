"""Groups of posts that are about one thing: spherical k-means on the encoder's vectors."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.linalg import orth

from emojigraph.encoders.network import TONE, TOPIC
from emojigraph.numeric import Floats, Ints
from emojigraph.numeric.dense import unit

_TONE_WEIGHT = 0.45  # enough to part asking for help from giving it
_NEIGHBOURS, _BLOCK = 10, 1000
_PER_ROOT, _MOST = 0.65, 30  # clusters for the square root of the number of posts; clusters
_RUNS, _STEPS = 4, 25
_SAME = 0.66  # the cosine of two centres
_FITS = 0.31  # that of a post and its centre


@dataclass(frozen=True)
class Clusters:
    mean: Floats
    moods: Floats
    """Orthonormal directions of the tone, which do not count. Else a theme's sentiment would be of its own making."""
    centres: Floats

    @classmethod
    def of(cls, encoded: Floats, polarities: Ints, count: int | None) -> "Clusters":
        """With no `count`, there are more for more posts, and those that come out alike are joined."""
        moods = orth(_sums(encoded[:, TONE] - encoded[:, TONE].mean(0), polarities)[1:].T)
        space = cls(encoded.mean(0), moods, encoded[:0])
        points = space.points(encoded)
        wanted = count or int(np.clip(_PER_ROOT * len(points) ** 0.5, 2, _MOST))
        sums = _sums(points, _k_means(_smoothed(points), min(wanted, len(points))))
        return replace(space, centres=unit(sums if count else _joined(sums)))

    def points(self, encoded: Floats) -> Floats:
        centred = encoded - self.mean
        tones = centred[:, TONE] - centred[:, TONE] @ self.moods @ self.moods.T
        return unit(np.hstack([unit(centred[:, TOPIC]), _TONE_WEIGHT * unit(tones)]))

    def nearest(self, encoded: Floats) -> Ints:
        """Each post's cluster, or -1 if it fits none."""
        cosines = self.points(encoded) @ self.centres.T
        return np.column_stack([np.full(len(cosines), _FITS), cosines]).argmax(1) - 1


def _sums(points: Floats, labels: Ints) -> Floats:
    """Of each cluster that has any points."""
    return (labels == np.unique(labels)[:, None]).astype(np.float32) @ points


def _smoothed(points: Floats) -> Floats:
    """Each point, halfway to its nearest neighbours. A short post is noisy, and its neighbourhood less so."""
    count = min(_NEIGHBOURS, len(points) // 10) + 1
    blocks = np.array_split(points, len(points) // _BLOCK + 1)
    near = np.vstack([np.argpartition(block @ points.T, -count)[:, -count:].copy() for block in blocks])
    links = np.ones(near.size, np.float32), near.ravel(), np.arange(0, near.size + 1, count)
    return unit(points + unit(sparse.csr_array(links, (len(points),) * 2) @ points))


def _k_means(points: Floats, count: int) -> Ints:
    """The best of a few runs, each from a k-means++ start."""
    random, runs = np.random.default_rng(0), []
    for _ in range(_RUNS):
        starts, distances = [], np.ones(len(points))
        for _ in range(count):
            starts.append(random.choice(len(points), p=distances / distances.sum()))
            distances = np.minimum(distances, 1 - points @ points[starts[-1]]).clip(1e-9)
        cosines = points @ points[starts].T
        for _ in range(_STEPS):
            cosines = points @ unit(_sums(points, cosines.argmax(1))).T
        runs.append(cosines)
    return max(runs, key=lambda cosines: cosines.max(1).sum()).argmax(1)


def _joined(sums: Floats) -> Floats:
    while (cosines := np.triu(unit(sums) @ unit(sums).T, 1)).max() > _SAME:
        pair = list(divmod(int(cosines.argmax()), len(sums)))
        sums = np.vstack([np.delete(sums, pair, 0), sums[pair].sum(0)])
    return sums
