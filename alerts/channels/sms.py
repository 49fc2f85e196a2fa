"""Text messages through Twilio."""

import re

from django.utils import timezone

from alerts.channels import twilio
from alerts.channels.contract import Message
from alerts.channels.text import one_line, shorten

is_configured, prepare = twilio.is_configured, twilio.prepare

MAX_SEGMENTS = 4
MAX_VALIDITY_S = 36_000
# One less than a segment holds, since a character of two units is never split between two.
GSM_SEGMENT_UNITS, UNICODE_SEGMENT_UNITS = 152, 66
GSM_TEXT = re.compile(r"[\n -_a-~£¥èéùìòÇØøÅåΔΦΓΛΩΠΨΣΘΞÆæßÉ¤¡ÄÖÑÜ§¿äöñüà€]*")
GSM_ESCAPED = "^{}\\[~]|€"
PLAINER = str.maketrans(
    {
        **dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-"),
        **dict.fromkeys("\u2018\u2019\u201a`", "'"),
        **dict.fromkeys("“”„«»", '"'),
        "…": "...",
    }
)


def send(message: Message) -> str:
    fields = {"Body": body(message.brief_with_advice, message.link)}
    if message.expires_at:
        left_s = int((message.expires_at - timezone.now()).total_seconds())
        fields["ValidityPeriod"] = str(min(max(left_s, 1), MAX_VALIDITY_S))
    return twilio.create("Messages", message, fields)


def body(brief: str, link: str) -> str:
    """One character outside GSM-7 more than doubles the price. Letters are never changed."""
    text, ending = one_line(brief), f"\n{link}" if link else ""
    plain = text.replace("°C", "C").translate(PLAINER)
    if GSM_TEXT.fullmatch(plain + ending):
        text, size, segment = plain, _gsm_units, GSM_SEGMENT_UNITS
    else:
        size, segment = _unicode_units, UNICODE_SEGMENT_UNITS
    return shorten(text, MAX_SEGMENTS * segment - sum(map(size, ending)), size) + ending


def _gsm_units(character: str) -> int:
    return 2 if character in GSM_ESCAPED else 1


def _unicode_units(character: str) -> int:
    return len(character.encode("utf-16-le")) // 2
