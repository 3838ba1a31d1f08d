"""When a judgment was given. That tells a rater's first answer from a repeat of it."""

import pandas as pd

from evalhub.formats.cells import is_no_value
from evalhub.formats.judgments.sheet import numbers, per_value

_DATES = ("%m/%d/%Y", "%d/%m/%Y", "%m/%d/%y", "%d/%m/%y", "%d.%m.%Y", "%d.%m.%y", "%Y/%m/%d")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_FORMATS = ("%a %b %d %H:%M:%S %z %Y", *(date + clock for date in _DATES for clock in _CLOCKS))
_ZONES = {" PST ": " -0800 ", " PDT ": " -0700 ", " (UTC|GMT) ": " +0000 "}
# The values of about 1973 to 2096 in Unix seconds and milliseconds, and Excel's days since 2000.
_COUNTS = ((1e8, 4e9, "s", "unix"), (1e11, 4e12, "ms", "unix"), (36526, 73050, "D", "1899-12-30"))


def iso_times(cells: pd.Series) -> pd.Series:
    """ISO 8601 in UTC, or empty. A column that reads both day first and month first is empty."""
    distinct = pd.Series([text for text in cells.unique() if not is_no_value(text)], dtype=object)
    moments = _parsed(distinct).dt.tz_localize(None).to_numpy().astype("datetime64[us]").astype(str)
    times = {text: f"{at}+00:00" for text, at in zip(distinct, moments, strict=True) if at != "NaT"}
    return per_value(cells, lambda text: times.get(text, ""))


def _parsed(texts: pd.Series) -> pd.Series:
    counts = numbers(texts)
    if counts.notna().all():
        for low, high, unit, origin in _COUNTS:
            if (fits := counts.between(low, high)).mean() > 0.9:
                return pd.to_datetime(counts.where(fits), unit=unit, origin=origin, utc=True)
        return pd.to_datetime(counts.where(counts.isna()), utc=True)
    zoned = texts.replace(_ZONES, regex=True)
    likely = (form for form in _FORMATS if _read(zoned.head(1), form).notna().all())
    readings = [read for form in likely if (read := _read(zoned, form)).notna().all()]
    # Within one day, either reading puts the answers in the same order.
    if readings and (len(readings) == 1 or readings[0].dt.date.nunique() == 1):
        return readings[0]
    return _read(texts, "ISO8601")


def _read(texts: pd.Series, form: str) -> pd.Series:
    return pd.to_datetime(texts, format=form, utc=True, errors="coerce")
