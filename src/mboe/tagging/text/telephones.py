"""Telling telephone numbers from years, dates and amounts. In doubt, a long number is a telephone's."""

from collections.abc import Iterator
from functools import cache

import regex

PHONE_PLACEHOLDER = "PHONE"

_DASH = r"\p{Pd}"
_DAY, _YEAR = r"(?:[0-2]?\d|3[01])", r"(?:1\d|20)\d\d"
_DATE = (
    rf"{_DAY}(?P<between>[./-]){_DAY}(?P=between)(?:{_YEAR}|\d\d)"
    rf"|{_YEAR}(?P<between>[./-]){_DAY}(?P=between){_DAY}"
    rf"|{_DAY} (?:0?\d|1[0-2]) {_YEAR}(?! \d)"
)
_TIME = rf"\d\d?:\d\d(?::\d\d)?|\d\d?\.[03]0 ?{_DASH} ?\d\d?\.[03]0"
_BETWEEN_GROUPS = rf"\) ?+{_DASH}?+ ?+| ?+\(\+?|\h?+{_DASH}\h?+|[./]|(?<![1-9]0?0?\.000)\h{{1,2}}+"
_NUMBER = rf"(?:\(?\+ ?)?\(?\d++(?:(?:{_BETWEEN_GROUPS})(?!{_TIME})\d++)*+"
_AMOUNT = r"[1-9]\d{0,2}(?:\.\d{3})+|[1-9]\d?(?:\h\d{3})+|[1-9]\d{0,5}000|[1-9]\d\d(?:\h\d{3})?\h000|\d+\.\d+"
_OTHER_NUMBER = rf"{_DATE}|{_AMOUNT}|\d+/{_YEAR}|{_YEAR}|[1-9]\d?0?"
_WHOLE_OTHER_NUMBER = rf"(?>(?:{_OTHER_NUMBER})(?![.\d]))"
_OTHER_NUMBERS = rf"\(?{_WHOLE_OTHER_NUMBER}(?:\)?+\h?+[{_DASH}/(]?+\h?+{_WHOLE_OTHER_NUMBER})*+"
_MEXICAN = r"\d\d(?:[\h.-]\d\d){4}|\d\d(?:[\h.-]\d{4}){2}|(?:\d{3}[\h.-]){2}\d{4}"
_AREA_CODE = r"^\(?0\d|\h\(?0[1-9]\d\d"  # no amount opens with 0
_CUES = r"tel(?:[eé]?f\w*)?|cel(?:u\w*)?|fono|m[oó]vil|wh?ats\w*|wsp|llam\w+ al|\w*hen[oó]i\w*|phone|call"
_CUE = rf"(?i)(?:\b(?:{_CUES})\b|[📞📱☎📲])\D{{0,20}}$"
_ROUND_OR_YEARS = rf".*000|{_YEAR}\D+{_YEAR}"
_CURRENCY_BEFORE = r"(?i)(?:\p{Sc}|\b(?:gs?|usd|mxn|pyg|s/)\.?) ?$"
_CURRENCY_AFTER = r"(?i) ?(?:\p{Sc}|%|,\d\d?\b|(?:gs|usd|mxn|guaran|pesos|d[oó]lar|euros|soles))"
_FEWEST_DIGITS, _FEWEST_AFTER_A_CUE, _FEWEST_WITH_A_COUNTRY = 7, 6, 10


@cache
def _numbers() -> regex.Pattern[str]:
    return regex.compile(
        rf"\(?(?:(?:{_DATE})(?:{_DASH}(?:{_DATE}))?|{_TIME})(?![./-]?\d)(*SKIP)(*FAIL)|{_NUMBER}"
    )


def find_telephones(text: str) -> Iterator[tuple[int, int]]:
    """Where each number starts and ends. A post's or a person's long id is found too."""
    for match in _numbers().finditer(text):
        start, end = match.span()
        if _is_telephone(match[0], text[max(0, start - 40) : start], text[end : end + 10]):
            yield start + (match[0][0] == "(" and match[0].count("(") > match[0].count(")")), end


def _is_telephone(number: str, before: str, after: str) -> bool:
    digits = sum(map(str.isdigit, number))
    if digits < _FEWEST_AFTER_A_CUE:
        return False
    if digits >= _FEWEST_DIGITS and regex.search(_AREA_CODE, number):
        return True
    if digits >= _FEWEST_WITH_A_COUNTRY:
        if "+" in number or regex.fullmatch(_MEXICAN, number):
            return True
    elif regex.search(_CURRENCY_BEFORE, before) or regex.match(_CURRENCY_AFTER, after):
        return False
    if regex.search(_CUE, before) and not regex.fullmatch(_ROUND_OR_YEARS, number):
        return True
    return digits >= _FEWEST_DIGITS and not regex.fullmatch(_OTHER_NUMBERS, number.lstrip("+ "))
