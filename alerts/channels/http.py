"""The one HTTP request of all channels. It follows no redirect and uses no proxy.

Errors go to the delivery log, so they quote neither the address nor anything the receiver wrote.
"""

import socket
import ssl
import time
from collections.abc import Collection, Mapping
from email.utils import mktime_tz, parsedate_tz
from typing import Any

import httpcore
import httpx

from alerts.channels import connections
from alerts.channels.contract import TIMEOUT_S, DeliveryError
from alerts.channels.guard import PrivateAddressError

MAX_RESPONSE_BYTES = 65_536


def post(
    url: str,
    *,
    content: bytes | None = None,
    data: Mapping[str, Any] | None = None,
    headers: Mapping[str, str] | None = None,
    auth: tuple[str, str] | None = None,
    guarded: bool = True,
) -> httpx.Response:
    """`guarded=False` is for addresses that the operator set."""
    usual = {"User-Agent": "Parcelwatch", "Accept-Encoding": "identity"}
    request = httpx.Request("POST", url, content=content, data=data, headers=usual)
    request.headers.update(headers)
    if auth:
        request = next(httpx.BasicAuth(*auth).auth_flow(request))
    connections.deadline.set(time.monotonic() + TIMEOUT_S)
    try:
        return _exchange(request, guarded)
    except PrivateAddressError:
        # Not permanent: a name's record can be mended, and a range allowed.
        cause = "The address is in a private or reserved network."
    except (TimeoutError, httpcore.TimeoutException):
        cause = f"No answer within {TIMEOUT_S} s."
    except socket.gaierror:
        cause = "The host name cannot be resolved."
    except httpcore.ConnectError as error:
        cause = "The connection was refused, or the host is out of reach."
        if any(isinstance(reason, ssl.SSLError) for reason in error.args):
            cause = "No TLS connection with a valid certificate could be made."
    except (OSError, httpcore.NetworkError, httpcore.ProtocolError):
        cause = "The connection broke, or the answer was not HTTP."
    raise DeliveryError(cause)


def raise_for(
    response: httpx.Response, dead: Collection[int] = (410,), permanent: Collection[int] = ()
) -> None:
    """`dead` statuses disable the contact, `permanent` ones end the delivery, others retry."""
    if response.is_success:
        return
    status = response.status_code
    note = " Redirects are not followed." if response.is_redirect else ""
    raise DeliveryError(
        f"{status_line(response)}.{note}",
        permanent=status in permanent,
        address_is_dead=status in dead,
        retry_after_s=_retry_after_s(response.headers.get("Retry-After", "")),
    )


def status_line(response: httpx.Response) -> str:
    status = response.status_code
    return f"HTTP {status} {httpx.codes.get_reason_phrase(status)}".strip()


def _exchange(request: httpx.Request, guarded: bool) -> httpx.Response:
    url = request.url
    target = httpcore.URL(
        scheme=url.raw_scheme, host=url.raw_host, port=url.port, target=url.raw_path
    )
    pool = connections.pool((url.scheme, url.netloc), guarded)
    body = bytearray()
    with pool.stream("POST", target, headers=request.headers.raw, content=request.read()) as answer:
        for chunk in answer.iter_stream():
            body += chunk
            if len(body) > MAX_RESPONSE_BYTES:
                break
    # Never unpacked, since a few compressed bytes can fill the memory.
    headers = [each for each in answer.headers if each[0].lower() != b"content-encoding"]
    return httpx.Response(
        answer.status, headers=headers, content=bytes(body[:MAX_RESPONSE_BYTES]), request=request
    )


def _retry_after_s(header: str) -> float | None:
    if header.isdecimal():
        return float(header)
    try:
        date = parsedate_tz(header)
        return max(mktime_tz(date) - time.time(), 0) if date else None
    except (ValueError, OverflowError):
        return None
