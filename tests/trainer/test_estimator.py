import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.estimator_checks import parametrize_with_checks

from taxorule.dsl import InputError, Tagger
from taxorule.trainer import RuleClassifier
from tests.folders import TAXONOMY, TOPICS, ids, news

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


def test_a_column_of_labels_and_columns_of_levels():
    model = RuleClassifier(method="boollear", jobs=-1)
    assert model.fit(FRAME.text.str.encode("utf-8"), FRAME[["label"]]).predict([b"beef"]).tolist() == ["cattle"]
    levels = np.array([[TOPICS[label][0], label] if label != "stocks" else ["money", ""] for label in FRAME.label])
    assert model.fit(FRAME.text, levels).predict(["beef", "dividends"]).tolist() == [["farm", "cattle"], ["money", ""]]
    assert model.score(FRAME.text, levels) > 0.9 and ids(model.tagger_.tag("beef")) == ["farm", "farm > cattle"]
    with pytest.raises(ValueError, match="only 0 and 1"):
        model.fit(FRAME.text, np.full((300, 2), 2))


def test_every_form_of_targets_that_fits_also_scores():
    model, matrix = RuleClassifier(method="boollear"), pd.get_dummies(FRAME.label)
    for y in (FRAME[["labels"]], FRAME.label.str.encode("utf-8"), matrix.astype("Int64")):
        assert model.fit(FRAME.text, y).score(FRAME.text, y) > 0.9
    assert model.score(FRAME.text, matrix.to_numpy()) > 0.9 > 0.1 > model.score(FRAME.text, matrix.to_numpy()[:, ::-1])
    with pytest.raises(ValueError, match="an empty label"):
        model.fit(FRAME.text, FRAME.label.replace("wheat", ""))


def test_a_grid_search_on_lists_of_labels():
    labels = [each + ["long"] * ("monday" in text) for each, text in zip(FRAME.labels, FRAME.text, strict=True)]
    search = GridSearchCV(
        RuleClassifier(method="boollear"), {"min_supports": [500, 2]}, cv=KFold(2), error_score="raise"
    )
    assert search.fit(FRAME.text, labels).best_params_ == {"min_supports": 2}
    assert search.predict(["beef on monday"]) == [["cattle", "long"]]


NOT_FOR_TEXTS = {
    **dict.fromkeys(["check_n_features_in", "check_n_features_in_after_fitting"], "a text has no fixed features"),
    **dict.fromkeys(["check_fit1d", "check_fit2d_predict1d"], "a list of texts has one dimension"),
    **dict.fromkeys(["check_classifiers_train", "check_complex_data"], "numbers are read as text"),
    "check_classifiers_multilabel_output_format_predict_proba": "where no rule fires, the score is 0",
    "check_supervised_y_2d": "one column of labels needs no warning",
}


@parametrize_with_checks([RuleClassifier(method="boollear", jobs=1)], expected_failed_checks=lambda _: NOT_FOR_TEXTS)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)
