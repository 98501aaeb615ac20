"""Link tokens and device credentials.

They are stored in the user's data directory and not in the campaign file, so no copy, backup or export has them.
"""

import hashlib
import secrets
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from threading import RLock
from typing import Annotated, Any, Literal, get_args

from pydantic import StringConstraints, ValidationError

from app.storage import codec, directories
from app.storage.atomic_write import write_atomically
from app.web import limits
from app.web.limits import RequestError

Role = Literal["player", "viewer"]
_TOKEN_BYTES = 24


@dataclass(frozen=True, slots=True)
class Device:
    id: int
    role: Role
    credential_hash: str = field(repr=False)
    name: str = ""
    character: str = ""
    origin: str = ""
    """The origin of the page that last joined, which differs from the `Host` header behind some proxies."""


def _generate_link_tokens() -> dict[Role, str]:
    return {role: secrets.token_urlsafe(_TOKEN_BYTES) for role in get_args(Role)}


@dataclass(frozen=True, slots=True)
class _AccessRecord:
    link_tokens: dict[Role, Annotated[str, StringConstraints(pattern=r"^[\w-]{32}$")]] = field(repr=False)
    devices: tuple[Device, ...] = ()
    last_device_id: int = 0


class AccessStore:
    """The links and devices of one party of one campaign. It is thread-safe, and follows other processes' writes."""

    def __init__(self, campaign_id: str, party_id: str) -> None:
        directory = directories.ensure_data_directory() / "sharing"
        directory.mkdir(mode=0o700, exist_ok=True)
        self._path = directory / f"{campaign_id}-{_hash_text(party_id)[:8]}.json"
        self._lock = RLock()
        self._file_status: object = None
        self._record = _AccessRecord(_generate_link_tokens())
        # This replaces a missing or corrupt file, which revokes all access.
        self._save_record(self._load_record())

    def get_link_token(self, role: Role) -> str:
        return self._load_record().link_tokens[role]

    def list_devices(self) -> tuple[Device, ...]:
        return self._load_record().devices

    def get_device(self, device_id: int) -> Device | None:
        return next((device for device in self.list_devices() if device.id == device_id), None)

    def authenticate_token(self, token: str) -> Device | Role | None:
        """Return the `Device` for a device credential, the `Role` for a link token, or `None` if `token` is unknown."""
        # Comparing hashes takes a time that discloses nothing about a valid token.
        record, token_hash = self._load_record(), _hash_text(token)
        for role, link_token in record.link_tokens.items():
            if _hash_text(link_token) == token_hash:
                return role
        return next((device for device in record.devices if device.credential_hash == token_hash), None)

    def add_device(self, role: Role, origin: str, connected_ids: Container[int]) -> str:
        """Register a device with `role` and `origin`, and return its credential.

        At the limit of `MAX_DEVICES`, evict an unnamed device whose ID is not in `connected_ids`. Raise `RequestError`
        if no device can be evicted.
        """
        with self._lock:
            record, credential = self._load_record(), secrets.token_urlsafe(_TOKEN_BYTES)
            devices = list(record.devices)
            if len(devices) >= limits.MAX_DEVICES:
                unused_devices = [device for device in devices if not device.name and device.id not in connected_ids]
                if not unused_devices:
                    raise RequestError("limit", f"{limits.MAX_DEVICES} devices have joined. The Guide can remove some.")
                devices.remove(unused_devices[0])
            device = Device(record.last_device_id + 1, role, _hash_text(credential), origin=origin)
            self._save_record(replace(record, devices=(*devices, device), last_device_id=device.id))
            return credential

    def update_device(self, device_id: int, **updates: Any) -> None:
        with self._lock:
            record = self._load_record()
            devices = (replace(device, **updates) if device.id == device_id else device for device in record.devices)
            if (new_record := replace(record, devices=tuple(devices))) != record:
                self._save_record(new_record)

    def remove_device(self, device_id: int) -> None:
        with self._lock:
            record = self._load_record()
            devices = tuple(device for device in record.devices if device.id != device_id)
            self._save_record(replace(record, devices=devices))

    def renew_links(self) -> None:
        """Replace both link tokens. The devices keep their credentials."""
        with self._lock:
            self._save_record(replace(self._load_record(), link_tokens=_generate_link_tokens()))

    def _load_record(self) -> _AccessRecord:
        with self._lock, suppress(OSError, ValidationError):
            if (file_status := _read_file_status(self._path)) != self._file_status:
                record = codec.get_adapter(_AccessRecord).validate_json(self._path.read_bytes())
                if record.link_tokens.keys() == self._record.link_tokens.keys():
                    self._record, self._file_status = record, file_status
        return self._record

    def _save_record(self, record: _AccessRecord) -> None:
        with write_atomically(self._path) as temporary_path:
            temporary_path.chmod(0o600)
            temporary_path.write_bytes(codec.get_adapter(_AccessRecord).dump_json(record))
        self._record, self._file_status = record, _read_file_status(self._path)


def _hash_text(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()


def _read_file_status(path: Path) -> object:
    status = path.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns
