"""scikit-learn's side of clustering.cpp; worker.hpp describes what it reads and prints.

    sklearn_worker.py THREADS FOLDER [--tuned]

Tuned, it neither copies the points nor checks that they are finite.
"""

import sys
import time
from pathlib import Path

import numpy as np
import sklearn
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_limits


def check(fitted: KMeans, folder: Path) -> None:
    # Rounding sends a few points near a boundary either way, and later iterations amplify that.
    alike = np.mean(fitted.labels_ == np.load(folder / "labels.npy"))
    iterations = np.load(folder / "iterations.npy").item()
    if iterations != fitted.n_iter_ or alike < 0.99:
        sys.exit(
            f"devsel made {iterations} iterations and scikit-learn {fitted.n_iter_}, "
            f"and {alike:.2%} of their labels are alike"
        )


def main() -> None:
    folder, tuned = Path(sys.argv[2]), sys.argv[-1] == "--tuned"
    threadpool_limits(int(sys.argv[1]))
    sklearn.set_config(assume_finite=tuned)
    points = np.load(folder / "points.npy")
    print("scikit-learn", "tuned" if tuned else sklearn.__version__, flush=True)

    for line in sys.stdin:
        words = line.split()
        calls, clusters = int(words[0]), int(words[-1])
        model = KMeans(
            clusters, init=points[:clusters].copy(), max_iter=20, tol=0, copy_x=not tuned
        )

        start = time.perf_counter()
        for _ in range(calls):
            model.fit(points)
        seconds = (time.perf_counter() - start) / calls
        check(model, folder)
        print(seconds, flush=True)


if __name__ == "__main__":
    main()
