"""Decimal commas. A submission that shows one beyond doubt is taken to use them throughout."""

from __future__ import annotations

import re
from collections.abc import Sequence

from symbayes.notation.vocabulary import words

# 0,25; 2{,}5; 2,5%; E(X) = 2,5; and N(2,5; 1,2).
_BEYOND_DOUBT = re.compile(
    r"(?<![\d,])0(?:,\d\d+(?![\d,])|\{,\}\d)|\d\{,\}(?!\d{3}(?!\d))|\d,\d+ ?(?:\\,)?\\?%"
    r"|[)\]] ?[=≈] ?-?\d+,(?!\d{3}(?!\d))\d+(?![\d,])|\d,\d+; ?-?\d+,\d"
)
_NUMBER = re.compile(r"(?<![\w,.^])(\d+)(,|\{,\})(\d+)(?![\d.]\d|,[\d.\\…]|, ?(?:\\[lc]?dots|\.\.|…))(?!\d)")
_BRACKETS = re.compile(r"(^|[={]|[A-Za-z]+)\}?\s*(?:\\left)?[(\[](?:[^()\[\];,]|,(?! ))*[)\]]")
_OF_ONE_NUMBER = words("cdot times Phi exp log ln sqrt frac")


def with_decimal_points(formulas: Sequence[str]) -> Sequence[str]:
    """Each as long as it was. Among decimal points, 1,250 stays a thousand and more."""
    if not any(_BEYOND_DOUBT.search(_without_pairs(text)) for text in formulas):
        return formulas
    has_points = any(re.search(r"\d\.\d", text) for text in formulas)
    return [_pointed(text, has_points) for text in formulas]


def _without_pairs(text: str) -> str:
    """In `N(0,25)` and `[0,10]` a comma with no space after it parts two numbers. They are blanked."""
    return _BRACKETS.sub(
        lambda pair: pair[0] if pair[1] in _OF_ONE_NUMBER or "{,}" in pair[0] else " " * len(pair[0]), text
    )


def _pointed(text: str, has_points: bool) -> str:
    open_to_change = _without_pairs(text)

    def number(found: re.Match[str]) -> str:
        is_thousands = has_points and found[1] != "0" and len(found[3]) == 3
        if is_thousands or open_to_change[found.start()] == " ":
            return found[0]
        return f"{found[1]}.{found[3]}".ljust(len(found[0]))

    return re.sub(r"(?<=[\d ]);(?= ?[-\d][^(\[]*[)\]])", ",", _NUMBER.sub(number, text))
