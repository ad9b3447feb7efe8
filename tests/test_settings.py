import pytest

from symbayes.display.style import Style
from symbayes.errors import InputError
from symbayes.settings import Settings, find_settings


def test_the_nearest_settings_win(tmp_path):
    week = tmp_path / "course" / "week1"
    week.mkdir(parents=True)
    (tmp_path / "symbayes.toml").write_text('gamma = "scale"')
    (week / "pyproject.toml").write_text('[project]\nname = "other"')
    assert find_settings(week) == Settings(gamma="scale")
    (week.parent / "pyproject.toml").write_text('[tool.symbayes]\nnormal = "variance"')
    assert find_settings(week) == Settings(normal="variance")


def test_a_change_of_settings_is_seen(tmp_path):
    for reading in ("rate", "scale"):
        (tmp_path / "symbayes.toml").write_text(f'gamma = "{reading}"')
        assert find_settings(tmp_path).gamma == reading


def test_house_style_as_windows_saves_it(tmp_path):
    (tmp_path / "symbayes.toml").write_bytes(
        b'\xef\xbb\xbfexpectation = "mathbb"\r\ndigits = 3\r\nnumbered = true\r\n'
    )
    assert Style(**find_settings(tmp_path).house_style()) == Style("mathbb", digits=3, numbered=True)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ('normal = "var"', '"variance" or "sd" or "precision"'),
        ('nomal = "sd"', "no setting 'nomal'"),
        ("digits = true", "whole number"),
        ("normal = variance", "line 1"),
    ],
)
def test_a_bad_setting_names_its_file(tmp_path, text, says):
    (tmp_path / "symbayes.toml").write_text(text)
    with pytest.raises(InputError) as caught:
        find_settings(tmp_path)
    assert says in str(caught.value) and "symbayes.toml" in str(caught.value)
