"""The addresses at which players can reach the server. Nothing here sends a packet."""

from collections.abc import Iterable
from ipaddress import IPv4Address
from typing import NamedTuple

from pydantic import HttpUrl, ValidationError
from PySide6.QtNetwork import QAbstractSocket, QNetworkInterface

from maps.errors import UserError

ALL_INTERFACES_HOST, LOOPBACK_HOST = "0.0.0.0", "127.0.0.1"
_PHYSICAL_TYPE_LABELS = {
    QNetworkInterface.InterfaceType.Wifi: "Wi-Fi",
    QNetworkInterface.InterfaceType.Ethernet: "Cable",
}
_VIRTUAL_NAME_PREFIXES = ("docker", "br-", "bridge", "veth", "virbr", "vbox", "virtualbox", "vmnet", "vmware")
"""Interfaces of containers and virtual machines, which report the Ethernet type but which no phone can reach."""
_MAX_PUBLIC_URL_LENGTH = 300


class NetworkAddress(NamedTuple):
    host: str
    description: str
    is_physical: bool = False


def list_interface_addresses() -> list[NetworkAddress]:
    """Return the IPv4 addresses of the running network interfaces, except loopback."""
    addresses = []
    for interface in QNetworkInterface.allInterfaces():
        flags, name = interface.flags(), interface.humanReadableName()
        if flags & QNetworkInterface.InterfaceFlag.IsRunning and not flags & QNetworkInterface.InterfaceFlag.IsLoopBack:
            is_virtual = name.lower().startswith(_VIRTUAL_NAME_PREFIXES)
            type_label = None if is_virtual else _PHYSICAL_TYPE_LABELS.get(interface.type())
            addresses += [
                NetworkAddress(entry.ip().toString(), type_label or name, is_physical=bool(type_label))
                for entry in interface.addressEntries()
                if entry.ip().protocol() == QAbstractSocket.NetworkLayerProtocol.IPv4Protocol
            ]
    return addresses


def select_reachable_addresses(listen_host: str, addresses: Iterable[NetworkAddress]) -> list[NetworkAddress]:
    """Return the addresses of a server bound to `listen_host`, sorted by likely reachability from the LAN."""
    loopback_address = NetworkAddress(LOOPBACK_HOST, "This computer only")
    if listen_host == LOOPBACK_HOST:
        return [loopback_address]
    if listen_host != ALL_INTERFACES_HOST:
        return [NetworkAddress(listen_host, "The listening address")]

    def get_sort_key(address: NetworkAddress) -> tuple[bool, ...]:
        ip_address = IPv4Address(address.host)
        return ip_address.is_link_local, not address.is_physical, not ip_address.is_private

    return [*sorted(addresses, key=get_sort_key), loopback_address]


def parse_public_url(text: str) -> str:
    """Return the base URL in `text` without a trailing slash, or "" if `text` is blank. The default scheme is HTTPS."""
    if not (text := text.strip()):
        return ""
    try:
        url = HttpUrl(text if "://" in text else f"https://{text}")
    except ValidationError:
        url = None
    if not url or url.username or url.query is not None or url.fragment is not None:
        raise UserError("The public address must look like https://example.org or https://example.org/map.")
    if len(str(url)) > _MAX_PUBLIC_URL_LENGTH:
        raise UserError(f"The public address is longer than {_MAX_PUBLIC_URL_LENGTH} characters.")
    return str(url).rstrip("/")
