"""A series is read as it was written, with every line accounted for, or refused with the cause."""

import calendar
import contextlib
import logging
import random

import numpy as np
import pandas as pd
import pytest

from hcp.data.readers.series import as_series, read_series
from hcp.errors import HcpError
from hcp.settings import Settings

DAYS = ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%y", "%Y/%m/%d", "%d %b %Y", "%B %d, %Y"]
DAYS += ["%Y%m%d", "%d-%b-%y"]
CALENDARS = {
    "h": ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%MZ", "%m/%d/%Y %I:%M %p", "%d.%m.%Y %H:%M"],
    "D": DAYS,
    "B": DAYS,
    "W": DAYS,
    "MS": [*DAYS, "%Y-%m", "%b %Y", "%m/%Y", "%b-%y", "%YM%m", "%Y%m"],
    "ME": DAYS,
    "QS": DAYS[:1],
    "YS": ["%Y", "%Y-%m-%d"],
}
NUMBERS = [
    "{:.2f}".format,
    "{:.8e}".format,
    "{:,.2f}".format,
    "{:.2f} USD".format,
    lambda value: f"-${-value:,.2f}" if value < 0 else f"${value:,.2f}",
    lambda value: f"({-value:,.2f})" if value < 0 else f"{value:,.2f}",
    lambda value: f"{value:.2f}".replace(".", ","),
    lambda value: f"{value:,.2f} €".translate(str.maketrans(",.-", ".,−")),
    lambda value: f"{value:,.2f}".replace(",", "\u202f").replace(".", ","),
]
ABOVE = ["", "Sales, 2024\n\n", "# by hand\n# on 2024-05-01\n", "sep=;\n", "Source;Us\nRows;60\n"]
BELOW = ["", "\n\n", "Source: our books\n", "# end\n"]
WORDS = ["average", "Total", "sum", "warmup", "a;b", 'say "x"', "NA", "", "#1", "May", "²", "x|y"]
HEADINGS = ["date", "time", "year", "month", "epoch", "days_to_launch", "total", "XYZ40", "t", "lr"]


@pytest.fixture
def read(tmp_path, caplog):
    caplog.set_level(logging.INFO)

    def read(text, **given):
        (tmp_path / "a.csv").write_bytes(text.encode())
        return read_series(tmp_path / "a.csv", Settings(**given))

    return read


def rows(form, count=24):
    return "".join(form(n) + "\n" for n in range(count))


def table(times, form="%Y-%m-%d %H:%M"):
    """Values that count from 0, at these times."""
    return "time,v\n" + rows(lambda n: f"{times[n]:{form}},{n}", len(times))


def other_column(chance, count):
    """Words, numbers or both, of which none is a date."""
    cell = chance.choice(
        [
            lambda n: chance.choice(WORDS),
            lambda n: "North, 2",
            lambda n: "warmup" if n < 5 else "0.01",
            lambda n: str(count - n),
            lambda n: str(50_000 - 100 * n),
            lambda n: str(n // 10),
            lambda n: str(chance.randint(1500, 2200)),
            lambda n: f"{chance.gauss(0, 1):.3f}",
            lambda n: f"{chance.randint(0, 23)}:{chance.randint(10, 59)}",
            lambda n: chance.choice([*WORDS, "12", "-99.99", "1.0 BLN"]),
        ]
    )
    return [cell(n) for n in range(count)]


def decorated(seed):
    """A table's text, its values, and its next two times if it has dates."""
    chance = random.Random(seed)
    values = np.round([chance.gauss(0, 3000) for _ in range(60)], 2)
    columns = {"V": list(map(chance.choice(NUMBERS), values.tolist()))}
    columns["V"][7] = chance.choice(["NA", ".", "#N/A", "null"])
    values[7] = np.nan
    headings = chance.sample(HEADINGS, 4)
    for name in headings[1 : chance.randint(1, 4)]:
        columns[name] = other_column(chance, 60)
    frame, following = pd.DataFrame(columns), None
    if chance.random() < 0.7:
        step = chance.choice(list(CALENDARS))
        times = pd.date_range("1951-03-15" if step == "YS" else "1991-03-15", periods=62, freq=step)
        frame[headings[0]] = times[:60].strftime(chance.choice(CALENDARS[step]))
        frame = frame.drop(index=20).iloc[:: chance.choice([1, -1])]
        values[20], following = np.nan, times[60:].tolist()
    frame = frame[chance.sample(list(frame), frame.shape[1])]
    text = frame.to_csv(index=False, sep=chance.choice(",;\t"), quoting=chance.choice([0, 1]))
    lines = text.splitlines()
    lines.insert(chance.choice([1, 9]), chance.choice(["", "# checked", "# 2 days late"]))
    return chance.choice(ABOVE) + "\n".join(lines) + "\n" + chance.choice(BELOW), values, following


@pytest.mark.parametrize("seed", range(70))
def test_other_columns_words_and_decorations_change_nothing(read, seed):
    text, values, following = decorated(seed)
    series = read(text, column="v")
    np.testing.assert_array_equal(series.values, values)
    if following:
        assert pd.to_datetime(series.calendar.following(2)).tz_localize(None).tolist() == following


@pytest.mark.parametrize("seed", range(100, 125))
def test_a_spoilt_value_gives_the_same_series_or_a_refusal(read, seed):
    text, values, _ = decorated(seed)
    chance = random.Random(seed)
    lines = text.split("\n")
    at = chance.randrange(12, 50)
    digit = chance.choice([n for n, character in enumerate(lines[at]) if character.isdigit()])
    mark = chance.choice(["²", " MLN", "*", " (est.)", "O", "½", '"'])
    lines[at] = lines[at][: digit + 1] + mark + lines[at][digit + 1 :]
    with contextlib.suppress(HcpError):
        np.testing.assert_array_equal(read("\n".join(lines), column="v").values, values)


LAYOUTS = {
    "one column": ("v\n" + rows(str), None),
    "no heading": (rows(str), None),
    "decimal commas alone": ("v\n" + rows("{},0".format), None),
    "a unit, a total and a source": ("v\nkg\n" + rows(str) + "276\nSource: us\n", None),
    "a total and a mean": ("shop,v\n" + rows("x,{}".format) + "All,276\nEach,11.5\n", None),
    "many empty rows at the end": (
        "t,v\n" + rows(lambda n: f"{n},{n if n < 24 else ''}", 80),
        "24",
    ),
    "a title with a number": ("Sales, 2024\nshop,v\n" + rows("#a{0},{0}".format), None),
    "a comment for a heading": ("# t v\n" + rows("{0}.5  {0}".format), "24.5"),
    "a countdown": ("days,v\n,kg\n" + rows(lambda n: f"{24 - n},{n}") + "Total,276\n", "0"),
    "a row in a comment": ("t,v\n" + rows("{0},{0}".format).replace("\n9,", "\n#8.5,1\n9,"), "24"),
    "a counter with no heading": (",v\n" + rows("{0},{0}".format), "24"),
    "a heading with time in it": ("lap,lap time\n" + rows("{0},{0}".format), "24"),
    "a heading like money": ("DAY,ABC40\n" + rows(lambda n: f"2024-01-{n + 1},{n}"), "2024-01-25"),
    "joined files": (
        "".join("t,v\n" + rows(lambda n, k=k: f"{n + k},{n + k}", 12) for k in (0, 12)),
        "24",
    ),
    "months by name": (
        "Year,Month,v\n"
        + rows(lambda n: f"{2020 + n // 12},{calendar.month_name[n % 12 + 1]},{n}"),
        "2022-01-01",
    ),
    "months by number": (rows(lambda n: f"{2020 + n // 12} {n % 12 + 1} {n}"), "2022-01-01"),
    "quarters": ("v,a,b\n" + rows(lambda n: f"{n},{2020 + n // 4},Q{n % 4 + 1}"), "2026-01-01"),
    "plain quarters": (
        "a,b,v\n" + rows(lambda n: f"{n % 4 + 1},{2020 + n // 4},{n}"),
        "2026-01-01",
    ),
    "written quarters": (
        "q,v\n" + rows(lambda n: f"Q{n % 4 + 1} {2020 + n // 4},{n}"),
        "2026-01-01",
    ),
    "month, day, year": (
        "m,d,y,v\n" + rows(lambda n: f"{1 + (n + 20) // 31},{(n + 20) % 31 + 1},2024,{n}"),
        "2024-02-14",
    ),
    "weeks": ("week,v\n" + rows(lambda n: f"2024-W{n + 1:02},{n}"), "2024-06-17"),
    "date and time": ("a,b,v\n" + rows("2024-01-01,{0}:00,{0}".format), "2024-01-02 00:00:00"),
    "date and hour": ("a,b,v\n" + rows("2024-01-01,{0},{0}".format), "2024-01-02 00:00:00"),
    "day numbers": ("a,v\n" + rows(lambda n: f"{45315 - n},{23 - n}"), "2024-01-25"),
    "Unix time": ("a,v\n" + rows(lambda n: f"{1704067200 + 60 * n},{n}"), "2024-01-01 00:24:00"),
    "offsets": (
        "date,v\n" + rows(lambda n: f"2024-10-{n + 1:02} 00:00:00-0{4 + (n > 9)}:00,{n}"),
        "2024-10-25 00:00:00-05:00",
    ),
    "short years": (
        "a,v\n" + rows(lambda n: f"01/{n % 12 + 1:02}/{49 + n // 12},{n}"),
        "1951-01-01",
    ),
    "packed months": (
        "v,a\n" + rows(lambda n: f"{23 - n},{202212 - n % 12 - 100 * (n // 12)}"),
        "2023-01-01",
    ),
    "centuries": ("a,v\n" + rows(lambda n: f"{1700 + 10 * n}.0,{n}"), "1940-01-01"),
    "years and small values": ("year,mm\n" + rows(lambda n: f"{2000 + n},{n}"), "2024-01-01"),
    "a day of export": ("on,v\n" + rows("2024-05-01,{}".format), None),
    "notes that are all empty": (
        "day,v,notes\n" + rows(lambda n: f"2024-01-{n + 1},{n} USD,"),
        "2024-01-25",
    ),
    "a wider table above": (
        "lat,lon,height\n52.5,13.4,38\n\nday,v\n" + rows(lambda n: f"2024-01-{n + 1},{n}"),
        "2024-01-25",
    ),
    "full-width digits": ("t,v\n" + rows("{0},{0}.0".format).replace("3.", "３．"), "24"),
    "a line break in a note": ("note,v\n" + rows('"one\ntwo",{}'.format), None),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_other_layouts(read, layout):
    text, following = LAYOUTS[layout]
    series = read(text)
    assert series.values.tolist() == list(range(24))
    assert (series.calendar and series.calendar.following(1)[0]) == following


def test_three_centuries_of_years_are_one_series(read):
    series = read("year,v\n" + rows(lambda n: f"{2008 - n},{n % 11}", 309))
    assert series.values.tolist() == [n % 11 for n in range(309)][::-1]
    assert series.calendar.following(1) == ["2009-01-01"]


def test_one_message_says_what_was_read_and_names_what_was_passed_over(read, caplog):
    days = pd.bdate_range("2024-01-01", periods=33)
    lines = [f"{day:%Y/%m/%d},{n if n < 30 else ''}" for n, day in enumerate(days)][::-1]
    lines.insert(13, "Subtotal,245")
    series = read("\n".join(["Prices", "day,close", "11:34,29.5", *lines, "Total,435"]))
    assert series.values.tolist() == list(range(30))
    assert series.calendar.following(1) == ["2024-02-12"]
    (message,) = caplog.messages
    facts = ["'close'", "'day'", "30 values", "2024-01-01 to 2024-02-09", "1 day", "7 lines"]
    for fact in [*facts, "1 ('Prices')", "3 ('11:34,29.5')", "17 ('Subtotal,245')", "38 ('Total"]:
        assert fact in message


def test_only_dates_or_the_setting_time_reorder_the_rows(read):
    log = "epoch,left,v\n" + rows(lambda n: f"{n // 6},{(24 - n) ** 2},{n}")
    assert read(log, column="v").values.tolist() == list(range(24))
    assert read(log, column="v", time="LEFT").values.tolist() == list(range(24))[::-1]
    newest_first = table(pd.date_range("2024-01-01", periods=24)[::-1])
    assert read(newest_first).values.tolist() == list(range(24))[::-1]
    assert read(newest_first, time="none").values.tolist() == list(range(24))
    loan = "balance,v\n" + rows(lambda n: f"{30_000 - 25 * n},{n}")
    assert read(loan, column="v").values.tolist() == list(range(24))


@pytest.mark.parametrize(
    "form", ["%b %Y", "%Y %b", "%b-%y", "%d%b%Y", "%Y.%m.%d", "%m.%Y", "%Ym%m"]
)
@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_dates_that_look_like_numbers_or_codes_order_the_rows(read, form, case):
    months = pd.date_range("2019-01-01", periods=24, freq="MS")
    series = read(case(table(months[::-1], form)))
    assert series.values.tolist() == list(range(24))[::-1]
    assert series.calendar.following(1) == ["2021-01-01"]


@pytest.mark.parametrize("value", ["", "NA", "12 kg", "<0.5"])
@pytest.mark.parametrize(
    "form", ["{n},{v}", "{v},{n}", "19{n:02},{v}", "0.{square},{v}", "2024-01-{day},{n},{v}"]
)
def test_the_times_are_not_read_in_place_of_values_that_are_absent(read, form, value):
    heading = form.format(n=0, square=0, day=0, v="v").split(",")
    names = [name if name == "v" else f"t{n}" for n, name in enumerate(heading)]
    body = rows(lambda n: form.format(n=n, square=n * n, day=n + 1, v=value))
    with pytest.raises(HcpError, match=r"`column`.*'v'"):
        read(",".join(names) + "\n" + body)
    with pytest.raises(HcpError, match=r"'v' .* all a gap|not a number"):
        read(",".join(names) + "\n" + body, column="v")


@pytest.mark.parametrize("values", [np.nan, None, "high"])
def test_nor_in_a_data_frame_or_beside_words(values):
    with pytest.raises(HcpError, match=r"`column`.*'t', 'v'"):
        as_series(pd.DataFrame({"t": range(24), "v": values}), Settings())


def test_a_later_column_counts_the_rows_only_if_it_has_no_flaw(read):
    squares = [n * n for n in range(24)]
    series = read("v,t\n" + rows(lambda n: f"{n * n},{n}"))
    assert (series.values.tolist(), series.calendar.following(1)) == (squares, ["24"])
    for flawed in (lambda n: "warmup" if n < 3 else n, lambda n: n + (n > 9)):
        text = "v,t\n" + "".join(f"{n * n},{flawed(n)}\n" for n in range(24))
        assert read(text, column="v").values.tolist() == squares


def test_a_step_that_a_counter_skips_is_missing(read):
    series = read("t,v\n" + rows(lambda n: f"{5 * (n + (n > 9))},{n}"))
    np.testing.assert_array_equal(series.values, [*range(10), np.nan, *range(10, 24)])


@pytest.mark.parametrize(
    ("days", "hours", "step", "span", "seasons"),
    [
        (range(7), range(9, 18), "h", 5, [9, 63]),
        (range(5), range(10, 16), "30min", 12, [12, 60]),
        (range(6), [9, 10, 11, 14, 15], "h", 30, [5, 30]),
        (range(5), range(24), "h", 21, [24, 120]),
        ([0, 2, 4], [0], "D", 70, [3, 157]),
    ],
)
def test_times_that_never_occur_are_closed_and_no_gaps(read, days, hours, step, span, seasons):
    times = pd.date_range("2024-01-03", "2024-04-30", freq=step)
    times = times[times.day_of_week.isin(days) & times.hour.isin(hours)]
    count = (times < times[0] + pd.Timedelta(days=span)).sum() - 2
    series = read(table(times[:count]).replace(f"{times[13]:%Y-%m-%d %H:%M},13\n", ""))
    np.testing.assert_array_equal(series.values, [*range(13), np.nan, *range(14, count)])
    assert series.calendar.seasons()[:2] == seasons
    assert pd.to_datetime(series.calendar.following(20)).tolist() == times[count:][:20].tolist()


@pytest.mark.parametrize(("step", "repeated"), [("h", [27]), ("15min", [108, 109, 110, 111])])
def test_the_hour_that_a_clock_change_repeats(read, caplog, step, repeated):
    times = pd.date_range("2023-10-28", "2023-10-31", freq=step, tz="Europe/Oslo")
    assert read(table(times)).values.tolist() == [n for n in range(len(times)) if n not in repeated]
    assert f"{len(repeated)} row(s) that a clock change repeats" in caplog.text
    for series in (
        read(table(times, "%Y-%m-%dT%H:%M%z")),
        as_series(pd.Series(range(len(times)), times), Settings()),
    ):
        assert series.values.tolist() == list(range(len(times)))


@pytest.mark.parametrize(("step", "hours"), [("h", range(24)), ("h", range(9, 17)), ("D", [0])])
@pytest.mark.parametrize("last", ["2024-03-30", "2024-04-02"])
def test_forecast_dates_keep_their_zone_across_a_clock_change(step, hours, last):
    times = pd.date_range("2024-03-01", "2024-05-30", freq=step, tz="Europe/Oslo")
    times = times[times.hour.isin(hours)]
    past = times[times < last]
    series = as_series(pd.Series(range(len(past)), past), Settings())
    assert series.values.tolist() == list(range(len(past)))
    assert series.calendar.following(40) == [str(time) for time in times[len(past) :][:40]]


@pytest.mark.parametrize(
    ("marker", "centre", "missing"),
    [(-99.99, 320, True), (-9999, 0, True), (99999, 5, True), (-99, -90, False), (99, 5, False)],
)
def test_only_a_far_outlying_marker_in_a_file_is_missing(read, caplog, marker, centre, missing):
    values = centre + np.arange(-10.0, 10)
    values[5] = marker
    assert np.isnan(read("v\n" + "\n".join(map(str, values))).values[5]) == missing
    assert (f"{marker:g} counts as missing" in caplog.text) == missing
    for data in (values, values.tolist(), pd.Series(values), pd.DataFrame({"v": values})):
        assert as_series(data, Settings()).values.tolist() == values.tolist()


def dated(form):
    return "date,v\n" + rows(lambda n: f"2024-01-{n + 1:02},{form(n)}")


SWAPPABLE = "date,v\n" + rows(lambda n: f"{n // 12 + 1}/{n % 12 + 1}/2024,{n}")
ASKED = [
    ("v\n" + rows(lambda n: f'"1,{100 + n}"'), "1100 if `decimal` is point, and 1.1 if", "point"),
    ("t;v\n" + rows(lambda n: f"{n};1.{n:03}"), "1 if `decimal` is point, and 1000 if", "comma"),
    ("a,b\n" + rows(lambda n: f"{n % 5},{n % 7}"), "`column`.*'a', 'b'", "b"),
    ("v,v\n" + rows(lambda n: f"{n % 5},{n % 7}"), "`column`.*'1', '2'", "2"),
    ("a,v\n" + rows(lambda n: f"{1990 + n}/{91 + n},{n}"), "Line 3 .* no time.*`time`", "none"),
    (
        "date,shop,v\n" + rows(lambda n: f"2024-01-{n // 2 + 1},x,{n}"),
        "Lines 2 and 3.*`time`",
        "none",
    ),
    ("mois,v\n" + rows(lambda n: f"mars {2024 - n},{n}"), "Line 3 .* no time.*`time`", "none"),
    (dated(str).replace("01-09", "13-09"), "Line 10 .* no time.*`time`", "none"),
    (dated(str).replace("01-24", "02-24"), "31 of the series' 55 steps.*`time`", "none"),
    (
        "a,v\n" + rows(lambda n: f"2024-01-01 10:{n * n // 10:02}:{n:02},{n}"),
        "line.*`time`",
        "none",
    ),
]


@pytest.mark.parametrize(("text", "words", "answer"), ASKED, ids=range(len(ASKED)))
def test_a_refusal_names_a_setting_that_then_works(read, text, words, answer):
    with pytest.raises(HcpError, match=words):
        read(text)
    setting = words.split("`")[1]
    assert np.count_nonzero(~np.isnan(read(text, **{setting: answer}).values)) == 24


def test_a_swap_that_would_change_the_order_is_asked_about(read):
    with pytest.raises(HcpError, match=r"could be swapped.*`dates`"):
        read(SWAPPABLE)
    with pytest.raises(HcpError, match="19 of the series' 43 steps"):
        read(SWAPPABLE, dates="mdy")


ACROSS = (
    "Year," + ",".join(calendar.month_abbr[1:]) + "\n" + rows(lambda n: f"{1990 + n}" + ",7" * 12)
)
REFUSED = [
    (dated(lambda n: "159²" if n == 4 else n), {}, "Line 6 has '159²'"),
    (dated(lambda n: "x" if n == 0 else n), {}, "Line 2 has 'x'"),
    ("v\n" + rows(str) + "24²\n", {}, "Line 26 has '24²'"),
    ("v\n" + rows(lambda n: "about 2" if n == 2 else str(n)), {}, "Line 4 has 'about 2'"),
    (dated(lambda n: "990 MLN" if n < 9 else "1.0 BLN"), {}, "'990 MLN'.*'1.0 BLN'"),
    (dated(lambda n: "$5" if n < 9 else "€5"), {}, "'.5'.*'€5'"),
    (dated(lambda n: "5%" if n < 9 else "0.05"), {}, "'5%'.*'0.05'"),
    ("t;v\n1;1,5\n2;2,5\n", {"decimal": "point"}, "Line 2 has '1,5'"),
    ("t;v\n1;1,5\n2;2.5\n3;2.5\n", {}, "Line 2 has '1,5'"),
    (dated("{},5".format), {"column": "v"}, "Line 2 has more or fewer cells"),
    ("v\n99²\n" + rows(str), {}, "Line 2 has '99²'"),
    ("t,v\n1,1\n2,1,5\n3,1\n", {}, "Line 3 has more or fewer cells"),
    ("t a b\n1 1 2\n2   2\n3 1 2\n", {"column": "a"}, "Line 3 has more or fewer cells"),
    ("v,note\n" + rows(lambda n: f'{n},"oh' if n == 19 else f"{n},"), {}, "Line 21 has a stray"),
    (ACROSS, {}, "years down and months across"),
    ("t,v\n1,1\n", {"column": "w"}, "`column` is 'w'.*'t', 'v'"),
    ("t,v\n1,1\n", {"time": "w", "column": "v"}, "`time` is 'w'.*'t'"),
    ("v,v\n1,1\n", {"column": "v"}, "one of ..1., .2."),
    ("t,v\n1,1e999\n2,1\n", {}, "line 2 is infinite"),
    ("t,v\n", {}, "`column`"),
    ("# no rows\n", {}, "`column`"),
]


@pytest.mark.parametrize(("text", "given", "words"), REFUSED, ids=range(len(REFUSED)))
def test_or_it_names_the_line_and_the_cause(read, text, given, words):
    with pytest.raises(HcpError, match=words):
        read(text, **given)


def test_pandas_objects_are_placed_on_their_calendar_too():
    values, days = np.arange(30) / 7, pd.date_range("2024-03-20", periods=30)
    expected = np.where(np.arange(30) == 4, np.nan, values)
    for data in (
        pd.Series(values, days).drop(days[4])[::-1],
        pd.Series(expected, days.to_period("D")).astype("Float64"),
        pd.Series(expected, days.strftime("%Y-%m-%d")),
        pd.DataFrame({0: expected, "day": days.date}).sample(frac=1, random_state=0),
    ):
        series = as_series(data, Settings())
        np.testing.assert_array_equal(series.values, expected)
        assert series.calendar.following(1) == ["2024-04-19"]
    for data in (
        pd.Series(expected),
        pd.DataFrame({"v": expected}),
        expected[:, None],
        np.ma.masked_array(values, np.isnan(expected)),
        [None if np.isnan(value) else value for value in expected],
    ):
        np.testing.assert_array_equal(as_series(data, Settings()).values, expected)


@pytest.mark.parametrize(
    "form", ["{0}/{1:02}", "{0}-{1:02}", "FY{0}", "FY {0}/{1:02}", "{0}/20{1:02}"]
)
def test_fiscal_years_are_years_and_no_months(read, form):
    lines = [f"{form.format(2000 + n, n + 1)},{n * n}" for n in range(12)]
    series = read("\n".join(["year,v", *reversed(lines)]))
    assert series.values.tolist() == [n * n for n in range(12)]
    assert series.calendar.following(1) == ["2012-01-01"]
