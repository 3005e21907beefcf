"""The tabular job's trees in pandas and XGBoost's Python package.

twin.py TABLE MODEL FOLDS TREES
"""

import json
import statistics
import sys

import pandas as pd
from sklearn.model_selection import StratifiedKFold
from xgboost import XGBClassifier, XGBRFClassifier


def main() -> None:
    path, model, folds, trees = sys.argv[1:]
    features = pd.read_parquet(path)
    classes = features.pop(features.columns[-1]).to_numpy()
    # Converted once, as the job does, and not again for each fold.
    features = features.to_numpy("float32")

    kind = XGBRFClassifier if model == "forest" else XGBClassifier
    accuracies = []
    for train, test in StratifiedKFold(int(folds), shuffle=True, random_state=0).split(
        classes, classes
    ):
        classifier = kind(n_estimators=int(trees), max_depth=6, colsample_bynode=0.8)
        classifier.fit(features[train], classes[train])
        accuracies.append(float((classifier.predict(features[test]) == classes[test]).mean()))
    print(json.dumps({"mean_accuracy": statistics.mean(accuracies)}))


if __name__ == "__main__":
    main()
