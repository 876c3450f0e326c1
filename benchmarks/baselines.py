"""Run the baseline systems Thot and eflomal in a separate virtual environment."""

import sys
import venv

from benchmarks.harness import measure_command
from testing.shared_data import SHARED_DIRECTORY

PACKAGES = "eflomal", "sil-machine==1.9.3", "sil-thot==3.5.4", "sacremoses"
THOT_SCRIPT = SHARED_DIRECTORY / "referee" / "thot_peer.py"
# Thot's tuning takes hours, so these weights come from the referee's documentation.
THOT_WEIGHTS = {
    "manuals-en-es": "-1.861603 1.270213 1.707217 1.801661 1.031342 3.309368 1.895564 0",
    "multi30k-en-de": "1.138397 0.770213 1.707217 1.001661 1.031342 2.309368 1.895564 0",
}
_NEIGHBOR_OFFSETS = [(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1) if i or j]


class Baselines:
    def __init__(self, directory):
        self._scripts = directory / ("Scripts" if sys.platform == "win32" else "bin")
        self._python = self._scripts / "python"
        if not directory.exists():
            venv.create(directory, with_pip=True)
            measure_command(self._python, "-m", "pip", "install", *PACKAGES)

    def train_thot(self, corpus, model):
        weights = THOT_WEIGHTS[corpus.name].split()
        return measure_command(
            self._python, THOT_SCRIPT, "train", corpus.directory, *corpus[1:], model, *weights
        )

    def get_thot_serve_arguments(self, corpus, model):
        return "--", self._python, THOT_SCRIPT, "serve", *corpus[1:], model

    def run_eflomal(self, source, target):
        """Align the files `source` and `target`; return the resource usage and the symmetrized
        alignment points of each line.
        """
        forward, backward = source.with_suffix(".forward"), source.with_suffix(".backward")
        files = "-s", source, "-t", target, "-f", forward, "-r", backward
        usage = measure_command(self._scripts / "eflomal-align", "--overwrite", *files)
        lines = zip(*(path.read_text().splitlines() for path in (forward, backward)), strict=True)
        return usage, [
            symmetrize_alignment(parse_alignment(forward_line), parse_alignment(backward_line))
            for forward_line, backward_line in lines
        ]


def parse_alignment(line, separator="-"):
    return {tuple(map(int, point.split(separator))) for point in line.split() if separator in point}


def symmetrize_alignment(forward, backward):
    """Combine `forward` and `backward` with the grow-diag-final-and heuristic."""
    points, size = forward & backward, -1

    def count_unaligned_words(i, j):
        return all(i != index for index, _ in points) + all(j != index for _, index in points)

    while len(points) > size:
        size = len(points)
        for i, j in sorted((forward | backward) - points):
            if any(
                (i + di, j + dj) in points for di, dj in _NEIGHBOR_OFFSETS
            ) and count_unaligned_words(i, j):
                points.add((i, j))
    for i, j in (*sorted(forward), *sorted(backward)):
        if count_unaligned_words(i, j) == 2:
            points.add((i, j))
    return points
