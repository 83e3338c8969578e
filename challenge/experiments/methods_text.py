"""Generate an experiment's summary sentences and its methods paragraph."""

from collections.abc import Iterator

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from challenge.experiments import messages
from challenge.experiments.models import ARM_NAMES, Experiment, Measure, UnitKind
from challenge.experiments.plans import UNIT_PLURALS
from challenge.experiments.results import ArmResults, Finding, Results

PRIMARY_OUTCOMES: dict[str, str] = {
    Measure.PRACTICE: "each student's mean mark out of 10 over all {practice} practice questions "
    "of the period, counting an untried question as zero",
    Measure.EXAM: "each student's mean mark out of 10 over all {exams} hint-free exam questions of "
    "the period, counting an untried question as zero",
    Measure.ACTIVE_WEEKS: "the number of weeks in which each student made a submission",
}


def describe_finding(experiment: Experiment, finding: Finding, is_final: bool) -> list[str]:
    control_name, outcome_description = (
        experiment.arm_names[0],
        messages.OUTCOME_DESCRIPTIONS[finding.outcome],
    )
    return [
        messages.describe_comparison(
            ARM_NAMES[contrast.arm],
            control_name,
            outcome_description,
            contrast.result,
            is_final=is_final,
        )
        for contrast in finding.contrasts
    ]


def describe_methods(experiment: Experiment, results: Results) -> str:
    sentence_groups = [
        _describe_caveats(experiment, results),
        _describe_design(experiment, results),
        _describe_students(experiment, results),
        _describe_statistics(experiment, results),
    ]
    return " ".join(sentence for sentence_group in sentence_groups for sentence in sentence_group)


def _describe_caveats(experiment: Experiment, results: Results) -> Iterator[str]:
    if experiment.course.is_simulated:
        yield "The students and their results are simulated."
    if experiment.ended_at is not None and not experiment.is_final:
        yield "The trial ended before its planned date, so these results are exploratory."
    elif not results.final:
        yield "This is an interim analysis."
    if change_count := experiment.events.filter(changes_plan=True).count():
        yield (
            f"The plan was changed {change_count} time{pluralize(change_count)} after it was "
            "frozen."
        )


def _describe_design(experiment: Experiment, results: Results) -> Iterator[str]:
    assert experiment.drawn_at is not None
    control_name, *treatment_names = (name.lower() for name in experiment.arm_names)
    trial_type = "randomised" if experiment.unit == UnitKind.STUDENT else "cluster-randomised"
    zone = experiment.course.zone
    yield (
        f"We compared {get_text_list(treatment_names, 'and')} with a control ({control_name}) "
        f"in a {trial_type} trial "
        f"on Hintwise, from {messages.format_date(experiment.drawn_at, zone)} to "
        f"{messages.format_date(results.until, zone)}."
    )
    yield (
        f"During a {experiment.run_in_days}-day run-in, all students had the course's usual policy "
        f"({ARM_NAMES[experiment.course_policy].lower()}). Those who made no submission were left "
        f"out (n = {results.left_out:,}), and the rest were grouped by ability with k-means."
    )
    matching_text = " within sets matched on size and ability" if results.matched else ""
    unit_label = UNIT_PLURALS[experiment.unit].capitalize()
    yield f"{unit_label} were then assigned at random{matching_text} (seed {experiment.seed})."
    if experiment.max_imbalance is not None:
        yield "The draw was constrained to balance the head count of each ability group."


def _describe_students(experiment: Experiment, results: Results) -> Iterator[str]:
    def describe_arm(arm: ArmResults) -> str:
        unit_text = f" in {arm.balance.units:,} {UNIT_PLURALS[experiment.unit]}"
        return (
            f"{ARM_NAMES[arm.policy].lower()}, {arm.analysed:,} students"
            f"{'' if experiment.unit == UnitKind.STUDENT else unit_text}, "
            f"after {arm.declined:,} declined and {arm.withdrew:,} withdrew"
        )

    assigned_count = sum(arm.assigned for arm in results.arms)
    yield f"In all, {assigned_count:,} students were assigned, and nobody was reassigned."
    if late_count := sum(arm.late for arm in results.arms):
        yield (
            f"Of these, {late_count:,} joined later and took their unit's arm, drawn by lot if new."
        )
    arm_descriptions = "; ".join(map(describe_arm, results.arms))
    yield (
        f"Consent was {experiment.consent}. All who took part were analysed as assigned: "
        f"{arm_descriptions}."
    )


def _describe_statistics(experiment: Experiment, results: Results) -> Iterator[str]:
    outcome_description = PRIMARY_OUTCOMES[experiment.outcome].format(
        practice=results.practice_questions, exams=results.exam_questions
    )
    yield f"The primary outcome, fixed in advance, was {outcome_description}."
    differences = [
        contrast.difference for contrast in results.primary.contrasts if contrast.difference
    ]
    if not differences:
        yield "There was too little data to test it."
        return
    yield "Effects are differences in means over students."
    if differences[0].adjusted:
        yield "They are adjusted for run-in marks by linear regression, keeping those with none."
    least_permuted_difference = min(differences, key=lambda difference: difference.draws)
    permutation_text = (
        "all {:,} possible draws" if least_permuted_difference.exhaustive else "{:,} redraws"
    ).format(least_permuted_difference.draws)
    yield (
        "Two-sided p-values come from a randomisation test that redrew "
        f"{UNIT_PLURALS[experiment.unit]} "
        f"as the assignment had ({permutation_text}), and 95% intervals from inverting that test."
    )
    scope_text = (
        "across arms for the primary outcome, and separately " if len(differences) > 1 else ""
    )
    yield f"Holm's correction was applied {scope_text}across all secondary comparisons."
