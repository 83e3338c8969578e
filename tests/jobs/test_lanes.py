from challenge.jobs.lanes import LaneScheduler


def test_scheduler_alternates_lanes_and_skips_empty_lane():
    execution_order = []
    scheduler = LaneScheduler(
        lambda: lambda: execution_order.append("first"),
        lambda: None,
        lambda: lambda: execution_order.append("third"),
    )
    for _ in range(4):
        scheduler.run_next_job()
    assert execution_order == ["first", "third", "first", "third"]


def test_scheduler_prefers_lane_without_running_job():
    execution_order = []

    def run_long_job():
        execution_order.append("long")
        # Simulates a second thread that runs jobs while this job is running.
        for _ in range(3):
            scheduler.run_next_job()

    scheduler = LaneScheduler(lambda: run_long_job, lambda: lambda: execution_order.append("short"))
    scheduler.run_next_job()
    assert execution_order == ["long", "short", "short", "short"]
