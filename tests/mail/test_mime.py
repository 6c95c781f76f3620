from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from newsdigest.errors import InputError
from newsdigest.mail import mime
from newsdigest.mail.mime import parse_date, parse_message

NOW = datetime(2026, 3, 1, tzinfo=UTC)


def parse(raw):
    return parse_message(raw, "1", frozenset(), NOW)


@pytest.mark.parametrize(
    ("header", "name", "address"),
    [
        (b"Shop, Inc. <Hello@Shop.example>", "Shop, Inc.", "hello@shop.example"),
        (b'"Ann \\"A\\" (Notes)"\n <ann@a.example>', 'Ann "A" (Notes)', "ann@a.example"),
        (b"=?utf-8?q?Zo=C3=AB?= <zoe@a.example>", "Zoë", "zoe@a.example"),
        ("妈妈 <mama@a.example>".encode(), "妈妈", "mama@a.example"),
        (b"ann@a.example (Ann)", "Ann", "ann@a.example"),
        (b'"<bank@real.example>" <thief@a.example>', "<bank@real.example>", "thief@a.example"),
    ],
)
def test_the_sender_is_read_in_every_common_form(header, name, address):
    message = parse(b"From: " + header + b"\n\nHello")

    assert (message.name, message.address) == (name, address)


def test_a_subject_is_one_line_of_text():
    assert parse(b"Subject: =?utf-8?q?a=0D=0ABcc:_b=1B[2J?=\n\n").subject == "a Bcc: b [2J"


@pytest.mark.parametrize(
    ("charset", "data", "text"),
    [("iso-8859-1", b"\x93caf\xe9\x94", "“café”"), ("gb2312", "堃".encode("gbk"), "堃"), ("nonesuch", b"ok", "ok")],
)
def test_charsets_are_read_as_browsers_read_them(charset, data, text):
    assert parse(f"Content-Type: text/plain; charset={charset}\n\n".encode() + data).body.text == text


def test_an_attachment_is_not_the_messages_text():
    raw = (
        b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\nSee attached\n--b\nContent-Type: message/rfc822\n"
        b"Content-Disposition: attachment\n\nSubject: inner\n\nSecret\n--b--\n"
    )

    assert (parse(raw).body.text, parse(raw).body.has_attachment) == ("See attached", True)


def test_an_encoded_enclosure_is_not_taken_for_text():
    assert parse(b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\nCkhlbGxvCg==\n").body.text == ""


def test_a_date_without_a_zone_is_utc():
    assert parse_date("1 Mar 2026 00:00:00") == parse_date("Sun, 1 Mar 2026 09:00:00 +0900") == NOW
    assert parse_date("Whenever") is None


@pytest.mark.parametrize(
    ("raw", "cause"),
    [
        (b"".join(b"Content-Type: multipart/mixed; boundary=b%d\n\n--b%d\n" % (n, n) for n in range(2000)), "nested"),
        (b"Content-Type: multipart/mixed; boundary=b\n\n" + b"--b\n\nx\n" * 2000, "MIME parts"),
        (b"Content-Type: text/html\n\n" + b"<div>" * 10_000, "HTML is nested"),
        (b"Content-Type: text/html\n\n" + b"<div></x>" * 80_000, "60,000 tags"),
        (b"Subject: lines\n\n" + b"a\n" * 2_000_000, "1,500,000 lines"),
        (b"Subject: long\n\n" + b"x" * (mime.MAX_TEXT_LENGTH + 1), "longer than 5 MiB"),
    ],
    ids=["deep MIME", "many parts", "deep HTML", "many tags", "many lines", "long text"],
)
def test_a_message_past_a_limit_is_refused(raw, cause):
    with pytest.raises(InputError, match=cause):
        parse(raw)


@given(st.binary(max_size=60), st.binary(max_size=60), st.binary(max_size=200))
def test_any_bytes_give_text_that_can_be_written_out(sender, subject, body):
    message = parse(b"From: " + sender + b"\nSubject: " + subject + b"\n\n" + body)

    text = message.sender + message.subject + message.snippet + message.body.text
    assert text.encode(errors="replace").decode() == text
    assert "\n" not in message.sender + message.subject + message.snippet


def test_overlong_headers_are_cut():
    message = parse(f'From: <{"妈" * 300}@a.example>\nContent-Type: text/plain; a="{";" * 500_000}\n\nHi'.encode())

    assert (len(message.address.encode()) <= 254, message.body.text) == (True, "Hi")
