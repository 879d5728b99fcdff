import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from taxorule.dsl import InputError, Tagger
from taxorule.trainer import RuleClassifier
from tests.folders import TAXONOMY, ids, news

FRAME = pd.DataFrame(news(300)).assign(label=lambda frame: frame.labels.str[0])


def test_in_a_pipeline_and_a_grid_search():
    pipeline = make_pipeline(FunctionTransformer(lambda texts: texts.str.upper()), RuleClassifier(method="boollear"))
    search = GridSearchCV(pipeline, {"ruleclassifier__min_supports": np.array([500, 2])}, cv=2).fit(
        FRAME.text, FRAME.label
    )
    assert (search.best_params_["ruleclassifier__min_supports"], search.best_score_ > 0.9) == (2, True)
    chances = search.predict_proba(pd.Series(["beef", "nothing"]))
    assert (chances.sum(axis=1).round(9).tolist(), search.classes_[chances[0].argmax()]) == ([1, 1], "cattle")


def test_several_labels_a_taxonomy_and_saving(tmp_path):
    (tmp_path / "t.tsv").write_text(TAXONOMY)
    model = clone(RuleClassifier(taxonomy=tmp_path / "t.tsv")).fit(list(FRAME.text), list(FRAME.labels))
    assert pickle.loads(pickle.dumps(model)).predict(["beef", ""]) == [["cattle"], []]
    model.save(tmp_path / "rules")
    assert ids(Tagger.load(tmp_path / "rules").tag("beef")) == ["cattle", "farm"]
    with pytest.raises(InputError):
        model.save(tmp_path / "rules")


def test_a_matrix_of_targets_and_numbers_as_labels():
    targets = pd.get_dummies(FRAME.label)
    assert RuleClassifier().fit(FRAME[["text"]], targets).predict(["beef"]).tolist() == [[1, 0, 0, 0]]
    assert RuleClassifier().fit(FRAME.text, (FRAME.label == "cattle") * 7).predict(["beef", "wheat"]).tolist() == [7, 0]
