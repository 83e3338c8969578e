"""A direct implementation of Dominguez et al., as a reference for correctness and speed."""

import json
import sqlite3
from contextlib import closing
from typing import Any

import numpy as np
import pandas as pd
from mlxtend.frequent_patterns import apriori, association_rules
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.preprocessing import MultiLabelBinarizer, minmax_scale

ScoredRules = dict[tuple[tuple[str, ...], str], tuple[float, float, float]]


def mine_apriori_rules(
    baskets: NDArray[np.bool_], is_related: NDArray[np.bool_], topic_slugs: list[str]
) -> ScoredRules:
    """Return (support, confidence, cosine), keyed by (antecedents, consequent)."""
    itemsets = apriori(pd.DataFrame(baskets), min_support=0.2, max_len=3)
    if itemsets.empty:
        return {}
    with np.errstate(invalid="ignore"):  # mlxtend divides by zero for a topic in every basket.
        rules = association_rules(itemsets, min_threshold=0.2)
    support_products = rules["antecedent support"] * rules["consequent support"]
    rules["cosine"] = rules["support"] / support_products**0.5
    scored_rules = {}
    for rule in rules[rules["cosine"] >= 0.65 - 1e-12].itertuples():
        antecedents, consequent = sorted(rule.antecedents), min(rule.consequents)
        if (
            len(antecedents) == 2
            and antecedents[1] < consequent
            and is_related[antecedents, consequent].all()
        ):
            antecedent_slugs = tuple(topic_slugs[topic_index] for topic_index in antecedents)
            scored_rules[antecedent_slugs, topic_slugs[consequent]] = (
                rule.support,
                rule.confidence,
                rule.cosine,
            )
    return scored_rules


def run_reference_mining(database_path: str, topic_areas: dict[str, str]) -> dict[str, Any]:
    """Mine the only course in SQLite `database_path`. `topic_areas` is in teaching order."""
    with closing(sqlite3.connect(database_path)) as connection:
        questions = pd.read_sql(
            "SELECT id, week, topics FROM courses_question WHERE NOT exam", connection, "id"
        )
        enrolments = pd.read_sql("SELECT id, external_id FROM courses_enrolment", connection, "id")
        log = pd.read_sql(
            "SELECT enrolment_id AS student, question_id AS question, passed, submitted_at"
            " FROM submissions_submission WHERE passed IS NOT NULL",
            connection,
            parse_dates={"submitted_at": {"format": "ISO8601"}},
        )
    log = log[log["question"].isin(questions.index)].sort_values("submitted_at", kind="stable")
    log["wrong"] = log.groupby(["student", "question"])["passed"].cummax() == 0
    pair_statistics = log.groupby(["student", "question"]).agg(
        passed=("passed", "max"), always=("passed", "min"), wrong=("wrong", "sum")
    )
    pair_statistics["attempted"] = 1
    pair_statistics["mark"] = (
        pair_statistics["passed"] * (10 - pair_statistics["wrong"] // 5).clip(lower=5) / 10
    )

    student_features = pair_statistics[["attempted", "passed", "mark"]].unstack(fill_value=0)
    pass_rates = pair_statistics.groupby("student")["passed"].mean()
    mean_failures = (
        pair_statistics[pair_statistics["passed"] == 1].groupby("student")["wrong"].mean()
    )
    failure_rates = (mean_failures / (mean_failures + 1)).reindex(
        student_features.index, fill_value=1
    )
    labels = _fit_kmeans(
        np.column_stack([student_features, pass_rates, 1 - pass_rates, failure_rates]), 3
    )
    cluster_ranks = student_features["passed"].sum(axis=1).groupby(labels).mean().rank().astype(int)

    question_statistics = pair_statistics.groupby("question")["passed"].agg(["sum", "mean"])
    encoder = MultiLabelBinarizer(classes=list(topic_areas))
    tag_matrix = pd.DataFrame(
        encoder.fit_transform(questions["topics"].map(json.loads)), questions.index
    )
    failure_matrix = (1 - pair_statistics["always"]).unstack(fill_value=0)
    baskets = (failure_matrix @ tag_matrix.loc[failure_matrix.columns]).to_numpy() > 0
    areas = np.array(list(topic_areas.values()))
    is_related = (areas[:, None] == areas) | ((tag_matrix.T @ tag_matrix).to_numpy() > 0)
    return {
        "ability": pd.Series(
            cluster_ranks[labels].to_numpy() - 1,
            enrolments.loc[student_features.index, "external_id"],
        ),
        "difficulty": _fit_kmeans(minmax_scale(question_statistics), 3),
        "similarity": _fit_kmeans(tag_matrix.to_numpy(), max(2, questions["week"].max())),
        "rules": mine_apriori_rules(baskets, is_related, list(topic_areas)),
        "give_up_point": pair_statistics[pair_statistics["passed"] == 0]
        .groupby("question")["wrong"]
        .mean()
        .mean(),
    }


def _fit_kmeans(points: NDArray[Any], cluster_count: int) -> NDArray[np.int32]:
    return np.asarray(KMeans(cluster_count, n_init=10, random_state=0).fit_predict(points))
