"""E-mail through Django's mail backend."""

import re
import smtplib
from email.header import Header
from email.utils import parseaddr
from typing import Any

from django.conf import settings
from django.core.mail import EmailMessage
from django.core.validators import validate_email
from django.utils.encoding import force_str, punycode

from alerts.channels.contract import DeliveryError, Message
from alerts.channels.text import one_line

# Enhanced status codes (RFC 3463), and the words of servers that give none.
UNKNOWN_MAILBOX = re.compile(
    r"^5\.1\.(1|6|10)\b|user unknown|unknown user|no such (user|mailbox)", re.IGNORECASE
)
OUR_ADDRESS = re.compile(r"^5\.1\.[78]\b|sender|sendas", re.IGNORECASE)
OUR_ACCOUNT = re.compile(r"^5\.7\.|^5\.4\.5\b|relay|rcpthosts|auth|verif", re.IGNORECASE)
LOGIN_CODES = (530, 534, 535, 538)


def is_configured() -> bool:
    return bool(settings.EMAIL_HOST) or not _uses_smtp()


def prepare(address: str, given: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    address = address.strip()
    validate_email(address)
    mailbox, _, domain = address.rpartition("@")
    return f"{mailbox}@{domain.lower()}", {}


def send(message: Message) -> str:
    if not is_configured():
        raise DeliveryError("E-mail is not configured: PARCELWATCH_EMAIL_URL is not set.")
    domain = parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition("@")[2]
    headers = {
        "Message-ID": f"<{message.id}@{punycode(domain)}>",
        "Auto-Submitted": "auto-generated",
        "Content-Language": message.language,
    }
    mail = EmailMessage(_subject(message), message.text, to=[message.address], headers=headers)
    try:
        mail.send()
    except smtplib.SMTPRecipientsRefused as error:
        [(code, reply)] = error.recipients.values()
        raise _refusal(code, reply, of_recipient=True) from error
    except smtplib.SMTPDataError as error:
        raise _refusal(error.smtp_code, error.smtp_error, of_recipient=False) from error
    except OSError as error:  # connection, TLS, login or sender: nothing is wrong with the message
        raise DeliveryError(f"The mail server cannot be used: {one_line(str(error))}") from error
    if not _uses_smtp():
        return "No mail was sent: there is no mail server, so it is kept in this log only."
    return f"Accepted by the mail server as {headers['Message-ID']}."


def _uses_smtp() -> bool:
    return settings.EMAIL_BACKEND == "django.core.mail.backends.smtp.EmailBackend"


def _subject(message: Message) -> str:
    subject = one_line(message.subject)
    if "=?" in subject:  # a mail reader would decode it, unless it is encoded itself
        return Header(subject, "utf-8").encode(linesep="")
    return subject


def _refusal(code: int, reply: bytes | str, *, of_recipient: bool) -> DeliveryError:
    """A 5xx is final, unless the operator can mend its cause."""
    text = one_line(force_str(reply, errors="replace"))
    cause = f"The mail server answered {code} {text}"
    reason = " ".join(word for word in text.split() if "@" not in word)
    if code < 500 or code in LOGIN_CODES or OUR_ADDRESS.search(reason):
        return DeliveryError(cause)
    if of_recipient and UNKNOWN_MAILBOX.search(reason):
        return DeliveryError(cause, address_is_dead=True)
    return DeliveryError(cause, permanent=not OUR_ACCOUNT.search(reason))
