"""Fitting the n-gram classifier as a linear SVM."""

from dataclasses import replace

import numpy as np
import numpy.typing as npt
from scipy import sparse
from sklearn.svm import LinearSVC

from skuflow.models.category.grams import Grams, View
from skuflow.models.category.linear import LinearClassifier
from skuflow.tasks.category.labels import calibration, numbered
from skuflow.tasks.category.settings import LinearSettings
from skuflow.tasks.task import Material
from skuflow.text.fold import folded_codes
from skuflow.training.journal import Journal


def fit(material: Material, settings: LinearSettings, journal: Journal) -> LinearClassifier:
    codes = folded_codes(material.train["title"].to_list())
    classes, labels = numbered(material.train)
    ways = [
        View(longest=settings.longest_gram),
        View(longest=1, weight=settings.character_weight),
        View(longest=3, weight=settings.outline_weight, part="outline"),
        View(longest=2, weight=settings.tail_weight, part="tail"),
        View(longest=2, weight=settings.style_weight, by_style=True),
    ]
    views = [Grams.count(codes, view) for view in ways if view.weight]
    if settings.purity:
        views[0] = replace(views[0], idf=views[0].idf * purity(views[0].rows(codes), labels))
    svm = LinearSVC(C=settings.c, multi_class=settings.multi_class, tol=0.05, random_state=0)
    svm.fit(sparse.hstack([g.rows(codes) for g in views]), labels)
    weights, bias = svm.coef_.T, svm.intercept_
    if len(classes) == 2:  # scikit-learn keeps only the second class's side.
        weights, bias = np.hstack([-weights, weights]), np.hstack([-bias, bias])
    parts = np.split(np.ascontiguousarray(weights, np.float32), np.cumsum([len(g.keys) for g in views])[:-1])
    model = LinearClassifier(views, parts, bias.astype(np.float32), classes)
    return model.scaled(calibration(model.logits(material.dev["title"].to_list()), material.dev, classes))


def purity(rows: sparse.csr_array, labels: npt.NDArray[np.intp]) -> npt.NDArray[np.float32]:
    """Of the titles that hold each n-gram, the share in its commonest class. Half a title of no class smooths it."""
    classes = sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))
    counts = (rows > 0).T @ classes
    return np.asarray(counts.max(axis=1).toarray().ravel() / (counts.sum(axis=1) + 0.5), np.float32)
