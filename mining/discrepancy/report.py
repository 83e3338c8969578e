"""Build a discrepancy report from scores."""

from mining.discrepancy import students, topics
from mining.discrepancy.clustering import NOISE, cluster_points, compute_silhouette
from mining.discrepancy.matrices import build_matrices
from mining.discrepancy.results import CLUSTER_THRESHOLD, MatrixSummary, Report
from mining.discrepancy.scores import Scores


def build_discrepancy_report(scores: Scores, threshold: float = CLUSTER_THRESHOLD) -> Report:
    measurements, summaries, student_means = [], [], []
    for matrix in build_matrices(scores):
        clustering = cluster_points(matrix.build_points())
        labels = clustering.labels
        for column_index in range(len(matrix.topics)):
            measurements.append(topics.measure_topic(matrix, column_index, labels, threshold))
        student_means.append(students.compute_student_means(matrix, labels))
        summaries.append(
            MatrixSummary(
                matrix.formative,
                matrix.summative,
                students=len(labels),
                clusters=clustering.cluster_count,
                noise=int((labels == NOISE).sum()),
                silhouette=compute_silhouette(clustering),
            )
        )
    return Report(
        students=len(scores.students),
        exams=tuple(sorted({item.assessment for item in scores.items if item.summative})),
        threshold=threshold,
        topics=topics.rank_topics(measurements, len(scores.students)),
        matrices=tuple(summaries),
        practice=topics.build_practice_rows(scores),
        talk_to=students.flag_students(student_means, scores.students),
        outliers=students.find_outliers(student_means, scores.students),
    )
