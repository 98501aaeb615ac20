"""The backup operations that need to open or serialize a campaign."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path

from app.campaign.campaign import Campaign
from app.storage.backups import Backup, list_backups, prepare_backup_path
from maps.errors import UserError


def find_restorable_backup(campaign_path: Path) -> Backup | None:
    """Return the newest backup of `campaign_path` that can be opened, or `None`."""
    for backup in list_backups(campaign_path):
        with suppress(UserError):
            Campaign(backup.path, migrate=False).close()
            return backup
    return None


def create_recovery_backup(campaign: Campaign, now: datetime) -> None:
    """Back up the in-memory content of `campaign`, whose file is missing, with the timestamp `now`."""
    campaign.save_copy(prepare_backup_path(campaign.path, campaign.read_campaign_id(), now))
