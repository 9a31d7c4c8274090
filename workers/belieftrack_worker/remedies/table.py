"""A Faust table that is written a batch at a time, and that a deposed owner cannot spoil.

Each owner of a partition first appends a claim to its changelog. The claim's offset is the owner's
epoch, and is part of every changelog key that it writes. A deposed owner's late record therefore
never replaces a newer one, in recovery or in compaction. Of one key's records, the highest epoch's
counts.
"""

import shutil
import time
from collections.abc import Iterator
from typing import Any

import faust
import rocksdict
from aiokafka import TopicPartition
from faust.stores import rocksdb

from belieftrack_worker.remedies.transport import Outgoing, Records

CLAIM: Outgoing = (b"claim", b"", ())

_MEGABYTE = 1024 * 1024
_ENTRY = b"/"  # starts every local key but the one in which Faust keeps the changelog's offset
_EPOCH_BYTES = 8


def is_damage(error: Exception) -> bool:
    """Whether RocksDB found its files spoilt. rocksdict gives its errors no types."""
    return type(error) is Exception and ("Corruption" in str(error) or "No such file" in str(error))


class _Options(rocksdb.RocksDBOptions):
    """All partitions share one block cache and one budget for writes. Faust gives each 2 GiB."""

    _cache = rocksdict.Cache(32 * _MEGABYTE)
    _buffers = rocksdict.WriteBufferManager(128 * _MEGABYTE, False)

    def as_options(self) -> Any:
        blocks = rocksdict.BlockBasedOptions()
        blocks.set_block_cache(self._cache)
        blocks.set_bloom_filter(10, block_based=False)
        options = rocksdict.Options(raw_mode=True)
        options.create_if_missing(True)
        options.set_block_based_table_factory(blocks)
        options.set_write_buffer_manager(self._buffers)
        options.set_write_buffer_size(8 * _MEGABYTE)
        options.set_max_bytes_for_level_base(32 * _MEGABYTE)
        options.set_target_file_size_base(8 * _MEGABYTE)
        options.set_compression_type(rocksdict.DBCompressionType.lz4())
        options.set_keep_log_file_num(1)
        options.set_max_log_file_size(_MEGABYTE)
        options.set_stats_dump_period_sec(0)
        return options


class Store(rocksdb.Store):
    def _open_for_partition(self, partition: int) -> Any:
        path = self.partition_path(partition)
        try:
            database = _Options().open(path)
        except Exception as error:
            if not is_damage(error):
                raise
            self.log.warning("%s is damaged, and will be rebuilt from the changelog", path)
            shutil.rmtree(path)
            database = _Options().open(path)
        # The changelog is the write-ahead log: what a crash loses here is read from it again.
        writing: Any = rocksdict.WriteOptions()
        writing.disable_wal = True
        database.set_write_options(writing)
        return database

    def wipe(self, partition: int) -> None:
        self._dbs.pop(partition).close()
        shutil.rmtree(self.partition_path(partition))

    def revoke_partitions(self, table: Any, tps: Any) -> None:
        for partition in {place.partition for place in tps} & self._dbs.keys():
            self._dbs.pop(partition).close()

    async def stop(self) -> None:
        while self._dbs:
            self._dbs.popitem()[1].close()


class Table(faust.Table[bytes, bytes]):
    def _new_store(self) -> Store:
        return Store("rocksdb://", self.app, self)

    def remove_unused(self, age: float) -> None:
        """Delete the files of partitions that went to another worker `age` seconds ago."""
        store: Any = self.data
        for path in set(store.path.glob("*.db")) - set(map(store.partition_path, store._dbs)):
            if path.stat().st_mtime < time.time() - age:
                shutil.rmtree(path)


class TablePartition:
    """One owner's view of one partition. Changes are staged until the changelog has them."""

    def __init__(self, table: Table, number: int, epoch: int) -> None:
        store: Any = table.data
        self.changelog = TopicPartition(table.changelog_topic_name, number)
        offset = store.persisted_offset(self.changelog)
        if offset is not None and offset >= epoch:
            # The disk is ahead of the changelog, so it mirrors some other log.
            store.wipe(number)
            offset = None
        self.offset: int = -1 if offset is None else offset  # of the last record on this disk
        self.epoch = epoch
        self._database, self._offset_key = store._db_for_partition(number), store.offset_key
        self._stamp, self._suffix = epoch.to_bytes(_EPOCH_BYTES), b"@%d" % epoch
        self._staged: dict[bytes, bytes | None] = {}
        self._earlier: dict[bytes, bytes] = {}  # the stamps of earlier owners' entries, once read

    def get(self, key: bytes) -> bytes | None:
        if key in self._staged:
            return self._staged[key]
        entry: bytes | None = self._database.get(_ENTRY + key)
        if entry is None:
            return None
        if not entry.startswith(self._stamp):
            self._earlier[key] = entry[:_EPOCH_BYTES]
        return entry[_EPOCH_BYTES:]

    def put(self, key: bytes, value: bytes | None) -> None:
        """Replace what `get` gave in this batch. None deletes it."""
        self._staged[key] = value

    def snapshot(self) -> Iterator[tuple[bytes, bytes]]:
        """The entries as they are now, however slowly they are read."""
        entries = self._database.items()
        return ((key[1:], entry[_EPOCH_BYTES:]) for key, entry in entries if key[:1] == _ENTRY)

    @property
    def size(self) -> int:
        names = ("rocksdb.total-sst-files-size", "rocksdb.size-all-mem-tables")
        return sum(map(self._database.property_int_value, names))

    def changes(self) -> list[Outgoing]:
        """The changelog records for what is staged."""
        records: list[Outgoing] = []
        for key, value in self._staged.items():
            earlier = self._earlier.get(key)
            if value is not None or not earlier:
                records.append((key + self._suffix, value, ()))
            if earlier:
                records.append((b"%b@%d" % (key, int.from_bytes(earlier)), None, ()))
        self._earlier.clear()
        return records

    def save(self, offset: int) -> None:
        """Write what is staged to the disk, now that the changelog has it up to `offset`."""
        stamp, staged = self._stamp, self._staged
        self._write({key: value and stamp + value for key, value in staged.items()}, offset)
        staged.clear()

    def restore(self, records: Records) -> None:
        entries: dict[bytes, bytes | None] = {}
        for record in records:
            key, separator, epoch = (record.key or b"").rpartition(b"@")
            if not separator:
                continue
            stamp = int(epoch).to_bytes(_EPOCH_BYTES)
            held = entries[key] if key in entries else self._database.get(_ENTRY + key)
            if held is None or held[:_EPOCH_BYTES] <= stamp:
                entries[key] = record.value and stamp + record.value
        self._write(entries, records[-1].offset)

    def _write(self, entries: dict[bytes, bytes | None], offset: int) -> None:
        batch = rocksdict.WriteBatch(raw_mode=True)
        for key, entry in entries.items():
            if entry is None:
                batch.delete(_ENTRY + key)
            else:
                batch.put(_ENTRY + key, entry)
        batch.put(self._offset_key, b"%d" % offset)
        self._database.write(batch)
        self.offset = offset
