from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from challenge.cli.base import HintwiseCommand
from challenge.common.exceptions import UserError
from challenge.logs.attempts_csv import read_attempts
from challenge.tables import format_csv
lazy from challenge.logs.prediction import predict_log

_DECIMAL_PLACES = 6


class Command(HintwiseCommand):
    help = "Fits the learner model on one attempts file, and predicts each row of another."
    needs_database = False
    reads_tables = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("train", type=Path, metavar="TRAIN.csv", help="Attempts to learn from.")
        parser.add_argument(
            "test",
            type=Path,
            metavar="TEST.csv",
            help="Attempts to predict, each from that student's earlier rows in this file.",
        )

    def handle(self, train: Path, test: Path, json: bool, **options: Any) -> None:
        train_log = read_attempts(train, encoding=options["encoding"])
        test_log = read_attempts(test, for_prediction=True, encoding=options["encoding"])
        if all(passed is None for passed in train_log.passed):
            raise UserError(f"{train.name} has no marked rows to learn from.")

        probabilities = [
            round(probability, _DECIMAL_PLACES) for probability in predict_log(train_log, test_log)
        ]
        if json:
            self.print_json(probabilities)
        else:
            rows = zip(test_log.student, test_log.question, probabilities, strict=True)
            self.stdout.write(format_csv(["student", "question", "chance"], rows), ending="")
