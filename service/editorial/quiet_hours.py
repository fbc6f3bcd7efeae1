import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from service.common.reasons import Invalid

_DAY = timedelta(days=1)
_SPAN = re.compile(r"(\d\d?)(?:[:：](\d\d))?\s*[-–—~～]\s*(\d\d?)(?:[:：](\d\d))?")


@dataclass(frozen=True)
class QuietHours:
    """By the wall clock of the moments that it is given. They may cross midnight."""

    start: timedelta = timedelta()
    length: timedelta = timedelta()

    @classmethod
    def parse(cls, text: str) -> "QuietHours":
        """Raises ValueError."""
        if not text:
            return cls()
        if match := _SPAN.fullmatch(text):
            numbers = [int(number) for number in match.groups("0")]
            start, end = (timedelta(hours=h, minutes=m) for h, m in (numbers[:2], numbers[2:]))
            if max(start, end) <= _DAY and max(numbers[1::2]) < 60 and (end - start) % _DAY:
                return cls(start % _DAY, (end - start) % _DAY)
        raise Invalid('write two different times of day, such as "23:00-07:00"')

    def holds(self, moment: datetime) -> bool:
        return self._since_start(moment) % _DAY < self.length

    def hours_awake(self, start: datetime, end: datetime) -> float:
        """From one moment to another, less the quiet hours between them."""
        quiet = self._quiet_until(end) - self._quiet_until(start)
        return max(0, end.timestamp() - start.timestamp() - quiet.total_seconds()) / 3600

    def hours_since(self, timestamp: float, now: datetime) -> float:
        return self.hours_awake(datetime.fromtimestamp(timestamp, now.tzinfo), now)

    def share_of_day(self, moment: datetime) -> float:
        """How much of the day's waking time has gone."""
        midnight = datetime.combine(moment, time(), moment.tzinfo)
        return self.hours_awake(midnight, moment) / (
            self.hours_awake(midnight, midnight + _DAY) or 1
        )

    def _quiet_until(self, moment: datetime) -> timedelta:
        days, rest = divmod(self._since_start(moment), _DAY)
        return days * self.length + min(rest, self.length)

    def _since_start(self, moment: datetime) -> timedelta:
        return moment - datetime(2000, 1, 1, tzinfo=moment.tzinfo) - self.start
