"""Suggested commands, as each shell reads them."""

import pytest

from wrapsmith import shell


@pytest.mark.parametrize(
    ("word", "for_cmd", "for_powershell"),
    [
        (r"C:\pages\a.html", r"C:\pages\a.html", r"C:\pages\a.html"),
        ("https://a.example/?q=1&p=2", '"https://a.example/?q=1&p=2"', "'https://a.example/?q=1&p=2'"),
        ("date:%d/%m", '"date:"^%"d/"^%"m"', "'date:%d/%m'"),
        ('a 5" nail', '"a 5"" nail"', "'a 5\" nail'"),
        ("my pages\\", '"my pages\\\\"', "'my pages\\'"),
        ("Ann’s", '"Ann’s"', "'Ann’’s'"),
        ("", '""', "''"),
    ],
)
def test_a_word_is_quoted_for_windows(word, for_cmd, for_powershell):
    assert (shell.quote(word, "cmd"), shell.quote(word, "powershell")) == (for_cmd, for_powershell)


def test_advice_has_no_single_quotes_for_cmd(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(shell, "user_shell", lambda: "cmd")
    (page := tmp_path / "a.html").write_text("<p class=day>03/04/2025</p>")
    result = cli("learn", page, "-o", tmp_path / "a.toml", "-f", "the day=03/04/2025", "--type", "the day=date")
    assert '--type "the day=date:"^%"d/"^%"m/"^%"Y"' in result.stderr
