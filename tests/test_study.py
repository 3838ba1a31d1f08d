import math

from evalhub.core.study import OBSERVATION_COLUMNS, observation_frame


def test_missing_columns_get_their_defaults():
    frame = observation_frame([{"item": "007", "rater": "NA", "value": 3.0, "domain": "news"}])
    row = frame.iloc[0]
    assert list(frame.columns) == [*OBSERVATION_COLUMNS, "domain"]
    assert (row["item"], row["rater"], row["system"], row["kind"]) == ("007", "NA", "", "real")
    assert not row["excluded"]
    assert math.isnan(row["seconds"])


def test_each_item_and_system_is_an_output_of_its_own():
    rows = [
        {"item": i, "system": s, "rater": r, "value": 1} for i in "12" for s in "AB" for r in "xy"
    ]
    assert observation_frame(rows)["output"].nunique() == 4


def test_no_rows_give_an_empty_frame():
    assert list(observation_frame([]).columns) == list(OBSERVATION_COLUMNS)
