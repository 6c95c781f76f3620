from datetime import date

import pytest

from newsdigest.errors import UsageError
from newsdigest.pipeline.request import parse_day


@pytest.mark.parametrize(
    "typed",
    ["2026-03-01", "2026/3/1", " 2026.03.01 ", "20260301", "1 March 2026", "Mar 1st, 2026", "2026-03-01T09:00Z"],
)
def test_dates_are_read_as_people_type_them(typed):
    assert parse_day(typed, "--start") == date(2026, 3, 1)


def test_a_date_with_only_one_reading_is_accepted_in_either_order():
    assert parse_day("25/03/2026", "--start") == parse_day("3/25/2026", "--start") == date(2026, 3, 25)


def test_an_ambiguous_date_names_both_readings():
    with pytest.raises(UsageError, match=r"--end: .* 2026-01-02 or 2026-02-01"):
        parse_day("01/02/2026", "--end")


@pytest.mark.parametrize(
    "typed", ["2026-03", "March 1", "1/2/26", "2026-02-30", "2026-13-01", "soon", "9999-12-31", ""]
)
def test_a_partial_or_impossible_date_is_refused(typed):
    with pytest.raises(UsageError, match="not a whole date"):
        parse_day(typed, "--start")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--mode", "historical"],
        ["--start", "2026-03-01"],
        ["--start", "2026-03-02", "--end", "2026-03-01"],
        ["--mode", "cleanup", "--start", "2026-03-01", "--end", "2026-03-02"],
        ["--mode", "monthly"],
        ["--nonsense"],
        ["--start", "", "--end", ""],
        ["--mail", ""],
    ],
)
def test_wrong_usage_is_status_two_before_any_work(cli, home, arguments):
    refused = cli("run", *arguments, "--json")

    assert (refused.status, refused.json["error"]["type"]) == (2, "WRONG_USAGE")
    assert not home.exists()
