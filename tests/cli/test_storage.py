import os
import shutil
from datetime import datetime

import pytest

from app.campaign.campaign import Campaign
from app.campaign.creation import create_sample_campaign
from app.storage import backups


@pytest.mark.parametrize("method_name", ["commit_changes", "close"])
def test_travel_reports_overwritten_file(run_cli, vale_path, tmp_path, monkeypatch, method_name):
    create_sample_campaign(incoming_path := tmp_path / "incoming", seed=1)
    method = getattr(Campaign, method_name)

    def overwrite_file_before_call(*arguments):
        shutil.copyfile(incoming_path, tmp_path / "vale.hexwend")
        method(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Campaign, method_name, overwrite_file_before_call)
        result = run_cli("travel vale.hexwend --to 0103 --seed 1")
    [copy_path] = tmp_path.glob("*conflict*")
    assert result.exit_code == 1
    assert "vale.hexwend was replaced" in result.stderr and copy_path.name in result.stderr
    assert (tmp_path / "vale.hexwend").read_bytes() == incoming_path.read_bytes()
    copy_path.rename("copy.hexwend")
    assert run_cli("info copy.hexwend --json").json["party"]["at"] == "0103"


def test_corrupt_file_error_names_backup(run_cli, vale_path, tmp_path):
    backups.create_backup(tmp_path / "vale.hexwend", datetime(2030, 1, 1))
    os.truncate("vale.hexwend", 9000)
    result = run_cli("info vale.hexwend")
    assert result.exit_code == 1
    assert "damaged" in result.stderr and "backup of 2030-01-01" in result.stderr


@pytest.mark.skipif(os.name != "posix", reason="requires POSIX modes and symlinks")
@pytest.mark.parametrize("suffix", ["md", "png", "svg"])
def test_forced_export_preserves_mode_and_symlink(run_cli, vale_path, tmp_path, suffix):
    target, link = tmp_path / "target", tmp_path / f"link.{suffix}"
    target.touch(0o600)
    link.symlink_to(target)
    assert run_cli(f"export vale.hexwend {link.name} --force").exit_code == 0
    assert link.is_symlink() and target.stat().st_size
    assert target.stat().st_mode & 0o777 == 0o600
