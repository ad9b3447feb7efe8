"""Problem files and CSV columns, as people save them."""

import pytest

from symbayes.cli.files import read_column, read_items
from symbayes.errors import InputError


def column(tmp_path, text, heading=":count"):
    path = tmp_path / "data.csv"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_column(f"y={path}{heading}")[1]


def test_a_problem_file_has_comments_and_blank_lines(tmp_path):
    path = tmp_path / "problem.txt"
    path.write_bytes("\ufeff# Screening\r\n\r\n  P(D) = 1%  # rare\r\n% old\r\nθ ~ Beta(1, 1)".encode())
    assert read_items(str(path)) == [("P(D) = 1%", f"{path}:3"), ("θ ~ Beta(1, 1)", f"{path}:5")]


@pytest.mark.parametrize(
    ("text", "heading"),
    [
        ("site,count\na,3\nb,1.25\n", ":count"),
        ("\ufeffcount,site\r\n3,a\r\n\r\n1.25,b\r\n,\r\n", ":count"),
        ("site;count\na, b;3\nb;1,25\n", ":count"),
        ('site,count\n"a; b",3\nb,"1,25"\n', ":count"),
        ("Birds seen, 2020\n\nsite\t Count \na\t3\nb\t1.25\n", ":count"),
        ("site,count\na,3\nb,1.25\n", ":2"),
        ("a,3\nb,1.25\n", ":2"),
        ("site,y\na,3\nb,125e-2\n", ""),
        ("3\n1.25\n", ""),
        ("count\n3\n1.25\n", ""),
    ],
)
def test_a_column_is_found(tmp_path, text, heading):
    assert column(tmp_path, text, heading) == [3, 1.25]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("site,count\na,3\nb,\n", ":3: y[2] is missing"),
        ("site,count\na,NA\n", ":2: y[1] is missing"),
        ("site;count\na;1,250\n", "y[1] is '1,250'"),
        ("site;count\na;1,5\nb;1.250\n", "y[2] is '1.250'"),
        ("site;count\na;37\nb;1.250\n", "y[2] is '1.250'"),
        ("site,count\na,1,25\n", "more cells"),
        ("site,count\na,3\nTotal,3\n", "summary"),
        ("site,number\na,3\n", "Its columns are: site, number"),
        ("count,count\n1,2\n", "2 columns"),
        ("count\n3\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_what_would_be_a_guess_is_refused(tmp_path, text, says):
    with pytest.raises(InputError) as caught:
        column(tmp_path, text)
    assert says in str(caught.value)
