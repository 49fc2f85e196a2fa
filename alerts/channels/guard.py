"""Keeps addresses that users give away from the networks that only the server can reach."""

import socket
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

import httpx
from django.conf import settings
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

EARLY_LOOKUP_S = 3
NAT64 = ip_network("64:ff9b::/96")
IPV6_UNICAST = ip_network("2000::/3")
# Not public, though some releases of Python call parts of them global. 6to4 is among them.
SPECIAL = [ip_network(each) for each in ("192.0.0.0/24", "192.88.99.0/24", "2002::/16")]


class PrivateAddressError(Exception):
    """The text leaves the address out, so that nobody maps the inner network by its names."""


def is_permitted(address: str, allowed_networks: Iterable[str]) -> bool:
    ip = _destination(ip_address(address))
    if any(ip in ip_network(network) for network in allowed_networks):
        return True
    if ip.is_multicast or any(ip in network for network in SPECIAL):
        return False
    return ip.is_global and (ip.version == 4 or ip in IPV6_UNICAST)


def resolve(host: str, timeout_s: float, *, guarded: bool = True) -> list[str]:
    """Callers connect to these and never look the name up again, so it cannot be rebound.

    The resolver also reads spellings such as 0x7f.1, so they are judged as what they mean.
    """
    lookups = ThreadPoolExecutor(1)  # the resolver takes no timeout
    lookup = lookups.submit(socket.getaddrinfo, host, None, type=socket.SOCK_STREAM)
    lookups.shutdown(wait=False)
    addresses = list(dict.fromkeys(str(found[4][0]) for found in lookup.result(timeout_s)))
    if guarded and not all(is_permitted(each, settings.ALLOWED_NETWORKS) for each in addresses):
        raise PrivateAddressError
    return addresses


def checked_url(address: str) -> str:
    """Tells a user now what every delivery would find later."""
    address = address.strip()
    try:
        url = httpx.URL(address)
        host = url.raw_host.decode()
        host.encode("idna")  # refuses empty and overlong labels
        is_whole = url.scheme in ("http", "https") and host and "%" not in host
        is_whole = is_whole and (url.port is None or 0 < url.port < 2**16)
    except (httpx.InvalidURL, UnicodeError):
        is_whole = False
    if not is_whole:
        raise ValidationError(_("Give a whole address, such as https://example.org/alerts."))
    if url.userinfo:
        raise ValidationError(_("The address cannot hold a user name or a password."))
    try:
        resolve(host, EARLY_LOOKUP_S)
    except PrivateAddressError:
        raise ValidationError(
            _(
                "This address is in a private or reserved network. "
                "The operator can allow its range with PARCELWATCH_ALLOWED_NETWORKS."
            )
        ) from None
    except OSError:
        pass  # The name may be published later, and each connection is checked anyway.
    return address


def _destination(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(ip, IPv4Address):
        return ip
    return IPv4Address(ip.packed[-4:]) if ip.ipv4_mapped or ip in NAT64 else ip
