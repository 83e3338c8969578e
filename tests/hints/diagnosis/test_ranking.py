import random
from statistics import fmean

import msgspec
import pytest

from benchmarks.diagnosis_data import FOLD_COUNT
from benchmarks.diagnosis_training import TrainingProgram, cross_validate, fit_trees
from challenge.submissions.diagnosis.code_diagnosis import create_runner
from hints.diagnosis.analysis import analyze_program
from hints.diagnosis.ranking.model import LineModel, load_ranker
from tests.hints.diagnosis.corpus import load_question


def simulate_programs(program_count, seed):
    """Yield `program_count` programs whose marked line is faulty with probability 0.8."""
    generator = random.Random(seed)
    for index in range(program_count):
        faulty_line_index = 0 if generator.random() < 0.8 else generator.choice((1, 2))
        line_features = [{"is_marked": line_index == 0} for line_index in range(3)]
        yield TrainingProgram(
            index % FOLD_COUNT,
            line_features,
            [line_index == faulty_line_index for line_index in range(3)],
        )


def test_exported_trees_rank_by_the_informative_feature_after_a_round_trip():
    model_json = msgspec.json.encode(fit_trees(list(simulate_programs(100, seed=0))))

    model = msgspec.json.decode(model_json, type=LineModel)

    assert model.score_line({"is_marked": 1}) > 0 > model.score_line({"is_marked": 0})


@pytest.mark.slow
def test_calibrated_probability_matches_simulated_rate():
    programs = list(simulate_programs(300, seed=1))

    probabilities = cross_validate(programs).final.predict_probabilities(programs[0].lines)

    assert probabilities[0] == pytest.approx(
        fmean(program.labels[0] for program in programs), abs=0.03
    )


def test_packaged_weights_match_extracted_features(sandbox):
    question = load_question(sandbox, "power")
    code = "def power(base, times):\n    return base ** (times + 1)\n"
    arguments = code, question, sandbox.judge(code, question.spec)

    static_analysis, search_analysis = (
        analyze_program(*arguments),
        analyze_program(*arguments, create_runner(sandbox)),
    )

    assert set(static_analysis.candidates[1].features) == set(load_ranker().static.features)
    assert set(search_analysis.candidates[1].features) == set(load_ranker().searched.features)
