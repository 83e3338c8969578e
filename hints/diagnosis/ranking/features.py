"""Builds each candidate's feature values, including those relative to the other candidates."""

from collections.abc import Sequence
from statistics import fmean

from hints.diagnosis.evidence import Evidence
from hints.diagnosis.ranking.candidates import Candidate
from hints.diagnosis.ranking.dynamic_features import DynamicFeatures
from hints.diagnosis.ranking.static_features import StaticFeatures
from hints.diagnosis.search.session import SearchResult

RELATIVE_STATIC_FEATURES = (
    "claim_rank",
    "verified_claim_rank",
    "support",
    "node_count",
    "emits_unexpected_text",
    "has_misspelling",
    "is_sole_difference",
)
RELATIVE_DYNAMIC_FEATURES = (
    *("repair_score", "similarity_gain", "ochiai", "first_departure_rate"),
    *("fixing_rate", "fixing_probe_union", "harmless_rate", "harmless_probe_max"),
)
REPAIRABLE_COMPARISON_FEATURES = (
    *("position", "solution_similarity", "equivalence_rate", "complete_count"),
    *("repair_generated_failures", "repair_solution_gain"),
)


def assign_features(
    candidates: Sequence[Candidate],
    evidence: Evidence,
    search: SearchResult | None,
    difference_line: int | None,
) -> None:
    static_features = StaticFeatures(evidence, difference_line)
    dynamic_features = DynamicFeatures(search, evidence.question.solution) if search else None
    for candidate in candidates:
        candidate.features = static_features.extract_features(candidate)
        candidate.features |= (
            dynamic_features.extract_features(candidate) if dynamic_features else {}
        )
    for name in RELATIVE_STATIC_FEATURES + RELATIVE_DYNAMIC_FEATURES * bool(search):
        # Pad with zeros, so that a single candidate has a second-best value.
        best_value, second_value, *_ = sorted(
            [*(candidate.features[name] for candidate in candidates), 0, 0], reverse=True
        )
        for candidate in candidates:
            value = candidate.features[name]
            best_other_value = second_value if value == best_value else best_value
            candidate.features[f"{name}_margin"] = value - best_other_value
            if name in ("claim_rank", "repair_score"):
                candidate.features[f"{name}_rival"] = best_other_value
    if search:
        _compare_repairable_lines([candidate.features for candidate in candidates])


def _compare_repairable_lines(line_features: list[dict[str, float]]) -> None:
    """Add features that compare each of `line_features` with the other repairable lines."""
    repairable_feature_rows = [features for features in line_features if features["complete_count"]]
    for features in line_features:
        other_feature_rows = [
            other_features
            for other_features in repairable_feature_rows
            if other_features is not features
        ]
        features["repairable_rival_count"] = len(other_feature_rows)
        for name in REPAIRABLE_COMPARISON_FEATURES:
            values = [other_features[name] for other_features in other_feature_rows] or [
                features.get(name, 0)
            ]
            features[f"{name}_over_rivals"] = features.get(name, 0) - fmean(values)
