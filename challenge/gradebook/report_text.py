"""Formats a report as text for the page, the e-mail and the terminal, without student names."""

from collections.abc import Iterable

from django.utils.text import get_text_list

from challenge.courses.content.topics import format_topic_name
from mining.discrepancy.results import MIN_CONCLUSIVE_STUDENTS, Direction, Report, TopicRow

DIRECTION_LABELS: dict[Direction, str] = {
    "exam-below": "Exam below practice",
    "exam-above": "Exam above practice",
    "neither": "No clear direction",
}


def format_points(fraction: float | None) -> str:
    """Format `fraction` as an integer from 0 to 100, or as "n/a" for None."""
    return "n/a" if fraction is None else f"{fraction * 100:.0f}"


def format_signed_points(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{round(fraction * 100):+}".replace("+0", "0")


def format_interval(low: float | None, high: float | None) -> str:
    return "" if low is None else f"{format_points(low)} to {format_points(high)}"


def describe_finding(report: Report) -> str:
    if top_row := report.leading:
        return _describe_top_topic(top_row, _get_tied_topics(report, top_row))
    if report.topics:
        max_student_count = max(row.students - row.noise for row in report.topics)
        return (
            "There are too few students to say which topic to review. That takes "
            f"{MIN_CONCLUSIVE_STUDENTS} with both a practice and an exam mark on one topic, once "
            f"unusual ones are set aside, and the most so far is {max_student_count}."
        )
    if not report.practice:
        return "There are no practice marks yet, so there is nothing to compare."
    prefix = (
        "No student has both an exam mark and earlier practice on the same topic yet."
        if report.exams
        else "There has been no exam yet."
    )
    weakest_row = next(
        (row for row in report.practice if row.students >= MIN_CONCLUSIVE_STUDENTS), None
    )
    if weakest_row is None:
        return f"{prefix} Too few students have practised to say where it is going badly."
    return (
        f"{prefix} Practice is weakest in {format_topic_name(weakest_row.topic)}: "
        f"{weakest_row.students:,} students average {format_points(weakest_row.mean)} out of 100, "
        f"and {weakest_row.share_under_half:.0%} are under half."
    )


def _get_tied_topics(report: Report, top_row: TopicRow) -> list[str]:
    return [row.topic for row in report.topics if row.rivals_top and row.topic != top_row.topic]


def _describe_top_topic(top_row: TopicRow, tied_topics: list[str]) -> str:
    if format_points(top_row.discrepancy) == "0":
        return "Practice and exam marks agree on every topic, once unusual students are set aside."
    averages_text = (
        f"{format_points(top_row.practice_mean)} in practice and "
        f"{format_points(top_row.exam_mean)} in the exam"
    )
    direction_text = {
        "exam-below": f"The exam went worse: the class averaged {averages_text}.",
        "exam-above": f"The exam went better: the class averaged {averages_text}.",
        "neither": f"The gaps run both ways: the class averaged {averages_text}.",
    }[top_row.direction]
    topic_name = format_topic_name(top_row.topic)
    prefix = (
        f"Review {_format_topic_list([top_row.topic, *tied_topics])}. "
        f"A student's marks on {topic_name}"
        if tied_topics
        else f"Review {topic_name} first. A student's marks on it"
    )
    return (
        f"{prefix} in {top_row.formative} and {top_row.summative} differ by "
        f"{format_points(top_row.discrepancy)} points out of 100 on average. {direction_text}"
    )


def list_recommendations(report: Report) -> list[str]:
    top_row = report.leading
    if top_row is None or format_points(top_row.discrepancy) == "0":
        return []
    name = format_topic_name(top_row.topic)
    return [
        f"Review the questions on {name} in {top_row.summative}: do they ask what was practised, "
        "at the same level?",
        f"Or add to the teaching and exercises on {name}, so that practice prepares for them.",
    ]


def list_cautions(report: Report) -> list[str]:
    top_row = report.leading
    if top_row is None:
        return []
    cautions = []
    if tied_topics := _get_tied_topics(report, top_row):
        cautions.append(
            "The top topics cannot be told apart: "
            f"{_format_topic_list([top_row.topic, *tied_topics])} are within the margin of error "
            "of each other, so their order means little."
        )
    rows_by_exam = {row.summative: row for row in reversed(report.topics) if row.examined_with}
    for exam, row in sorted(rows_by_exam.items()):
        if row is top_row or not any(
            other_row.summative == exam and not other_row.examined_with
            for other_row in report.topics
        ):
            cautions.append(
                f"One exam total cannot separate topics: {exam} gives the same mark for "
                f"{_format_topic_list([row.topic, *row.examined_with])}, so any difference "
                "between them comes from practice alone. It takes a separate exam mark for each "
                "to tell them apart."
            )
    if top_row.direction == "neither" and top_row.chance and (top_row.low or 0) <= top_row.chance:
        cautions.append(
            f"This gap is no larger than chance: with no real gap, marks like these differ "
            f"by {format_points(top_row.chance)} points."
        )
    conclusive_rows = (row for row in report.topics if row.conclusive)
    top_row_with_noise = max(conclusive_rows, key=lambda row: row.discrepancy_all)
    if top_row_with_noise.topic != top_row.topic and not top_row_with_noise.rivals_top:
        cautions.append(
            f"With unusual students kept in, {format_topic_name(top_row_with_noise.topic)} has "
            f"the largest gap ({format_points(top_row_with_noise.discrepancy_all)} points), so "
            "look at it as well."
        )
    return cautions


def _format_topic_list(topics: Iterable[str], max_count: int = 5) -> str:
    names = [format_topic_name(topic) for topic in dict.fromkeys(topics)]
    if len(names) > max_count:
        names[max_count - 1 :] = [f"{len(names) - max_count + 1} more"]
    return str(get_text_list(names, "and"))
