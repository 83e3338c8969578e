"""Periodic tasks, timed by the monotonic clock so that a wall clock step cannot pause them."""

from celery.beat import Scheduler

from challenge.jobs.clock import IntervalTimer

MAX_SLEEP_SECONDS = 1.0


class MonotonicScheduler(Scheduler):
    """Replaces beat's heap of wall clock times. Every entry's schedule must be an interval."""

    def setup_schedule(self) -> None:
        self.update_from_dict(self.app.conf.beat_schedule)
        self.timers = {
            name: IntervalTimer(entry["schedule"])
            for name, entry in self.app.conf.beat_schedule.items()
        }

    def tick(self, *_: object, **__: object) -> float:
        for name, timer in self.timers.items():
            if timer.restart_timer_if_due():
                self.apply_entry(self.schedule[name], producer=self.producer)
        remaining_seconds = (timer.get_remaining_seconds() for timer in self.timers.values())
        return min([*remaining_seconds, MAX_SLEEP_SECONDS])
