"""Calls through Twilio, which read the alert out and take a key as its acknowledgement."""

from xml.etree.ElementTree import Element, SubElement, tostring
from xml.sax.saxutils import escape

from django.utils import translation
from django.utils.translation import gettext as _

from alerts.channels import twilio
from alerts.channels.contract import Message
from alerts.channels.text import one_line, shorten

is_configured, prepare = twilio.is_configured, twilio.prepare

ACKNOWLEDGING_KEY = "1"
MAX_SPEECH_BYTES = 2_000  # once escaped; Twilio takes 4,000 characters with the markup
READINGS = 3
SPOKEN_LANGUAGES = {"en": "en-GB", "es": "es-ES"}


def send(message: Message) -> str:
    speech = shorten(
        one_line(message.brief_with_advice),
        MAX_SPEECH_BYTES,
        lambda each: len(escape(each).encode()),
    )
    asks = message.link and not message.is_all_clear
    with translation.override(message.language):
        twiml = script(f"Parcelwatch. {speech}", ask_about=message.id if asks else None)
    return twilio.create("Calls", message, {"Twiml": twiml})


def script(speech: str, *, ask_about: str | None = None) -> str:
    """TwiML in the active language. With a message's id, it asks for an acknowledgement."""
    response = parent = Element("Response")
    if ask_about:
        action = twilio.callback_url("twilio-key", ask_about)
        parent = SubElement(response, "Gather", action=action, numDigits="1", timeout="10")
        speech = f"{speech.rstrip('.')}. {_('Press 1 to acknowledge.')}"
    language = SPOKEN_LANGUAGES.get(translation.get_language()[:2], SPOKEN_LANGUAGES["en"])
    say = SubElement(parent, "Say", language=language, loop=str(READINGS if ask_about else 1))
    say.text = speech
    return tostring(response, encoding="unicode")
