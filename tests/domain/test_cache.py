import os
import subprocess
import sys

import numpy as np
import pytest

from belieftrack import Domain
from belieftrack.domain import change_stamp
from belieftrack.errors import DomainError
from tests.domain.files import CSV, EXPECTED, listings, load_csv, write_domain

OPEN = """
import sys
from belieftrack import Domain
print(Domain.load(sys.argv[1]).directory.fingerprint, "duckdb" in sys.modules)
"""


@pytest.fixture(autouse=True)
def indexes(tmp_path, monkeypatch):
    monkeypatch.setenv("BELIEFTRACK_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache" / "indexes"


def entries(indexes):
    return [entry for entry in indexes.iterdir() if entry.is_dir()]


def test_the_index_is_private_mapped_and_read_only(tmp_path, indexes):
    directory = load_csv(tmp_path, CSV)
    assert entries(indexes) == [directory.folder]
    assert indexes.stat().st_mode & 0o777 == 0o700
    for array in directory.index:
        assert type(array) is np.ndarray
        assert isinstance(array.base, np.memmap)
        assert not array.flags.writeable


def test_of_processes_that_start_together_only_one_builds(tmp_path):
    (tmp_path / "people.csv").write_text(CSV, encoding="utf-8")
    command = [sys.executable, "-c", OPEN, write_domain(tmp_path)]
    started = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    fingerprints, built = zip(*(each.communicate()[0].split() for each in started), strict=True)
    assert len(set(fingerprints)) == 1
    assert sorted(built) == ["False", "True"]


def test_a_change_in_place_is_seen_and_the_old_index_goes(tmp_path, indexes):
    old, file, path = load_csv(tmp_path, CSV), tmp_path / "people.csv", tmp_path / "domain.toml"
    stamp, status = change_stamp(path), file.stat()
    assert change_stamp(path) == stamp
    file.write_text(CSV.replace("Null", "Noel"), encoding="utf-8")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))

    assert change_stamp(path) != stamp
    new = Domain.load(path).directory
    assert "Noel" in new.values("name")
    assert new.fingerprint != old.fingerprint
    assert entries(indexes) == [new.folder]
    assert listings(old) == EXPECTED


def test_the_index_of_a_deleted_file_goes_and_others_stay(tmp_path, indexes):
    folders = [tmp_path / name for name in "abc"]
    for folder in folders:
        folder.mkdir()
    kept, _ = (load_csv(folder, CSV) for folder in folders[:2])
    (folders[1] / "people.csv").unlink()
    last = load_csv(folders[2], CSV)
    assert set(entries(indexes)) == {kept.folder, last.folder}


def test_other_settings_get_another_index(tmp_path):
    load_csv(tmp_path, CSV)
    stamp = change_stamp(tmp_path / "domain.toml")
    path = write_domain(tmp_path, settings="")
    assert Domain.load(path).directory.listing_ids() == ["1", "2", "3"]
    assert change_stamp(path) != stamp


def test_a_damaged_index_is_rebuilt(tmp_path):
    for array in load_csv(tmp_path, CSV).folder.glob("*.npy"):
        array.write_bytes(array.read_bytes()[:-1])
    assert listings(Domain.load(tmp_path / "domain.toml").directory) == EXPECTED


def test_a_failed_build_leaves_no_rows_behind(tmp_path, indexes):
    good = load_csv(tmp_path, CSV)
    with pytest.raises(DomainError):
        load_csv(tmp_path, CSV + ",Al,,,\n")
    assert entries(indexes) == [good.folder]


def test_an_unusable_cache_folder_is_named(tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(DomainError, match="BELIEFTRACK_CACHE_DIR"):
        load_csv(tmp_path, CSV)


def test_the_shares_of_callers_are_no_reason_to_index_again(tmp_path):
    (tmp_path / "people.csv").write_text(CSV, encoding="utf-8")
    first, second = (
        Domain.load(write_domain(tmp_path, settings=settings)).directory
        for settings in ("", "unlisted = 0.2\nrelatives = 0.5")
    )
    assert first.folder == second.folder
