import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from live_rig import packets_in

from knockback.engine.blocks import block
from knockback.engine.items import ITEM_NAMES
from knockback.engine.world import Cell
from knockback.games.bridge.game import KIT
from knockback.live.client.world import Chunks
from knockback.live.protocol import entities, login, to_client, to_server
from knockback.live.protocol.chat import component, parsed, plain_text
from knockback.live.protocol.chunks import column_packet
from knockback.live.protocol.connection import Connection, framed
from knockback.live.protocol.fields import CELL, STACK, BreachError, Reader, varint
from knockback.live.protocol.items import item_of, stack_of
from knockback.maps.box import Box


class Sink(Connection):
    def __init__(self, threshold):
        super().__init__(largest=1000)
        self.threshold, self.got, self.breach = threshold, [], None
        self.listen(dict.fromkeys(packets_in(to_server), self.got.append), to_server.LAST_ID)

    def on_breach(self, reason):
        self.breach, self.closed = reason, True


@pytest.mark.parametrize(
    ("value", "written"), [(0, "00"), (127, "7f"), (300, "ac02"), (2**31 - 1, "ffffffff07"), (-1, "ffffffff0f")]
)
def test_varints_are_the_games(value, written):
    assert varint(value).hex() == written and Reader(bytes.fromhex(written)).varint() == value


def test_positions_keep_their_signs():
    assert CELL.write((1, 2, 3)) == (1 << 38 | 2 << 26 | 3).to_bytes(8)
    assert CELL.read(Reader(CELL.write((-30_000_000, -1, 29_999_999)))) == (-30_000_000, -1, 29_999_999)


def test_an_offline_id_is_the_games():
    assert str(login.offline_id("Notch")) == "b50ad385-829d-3141-a216-7e7d7539ba7f"


@pytest.mark.parametrize("threshold", [-1, 16])
def test_packets_arrive_whole_however_the_stream_is_cut(threshold):
    packets = [to_server.Chat("é" * 90), to_server.Swing(), to_server.MoveLook(1.5, 64.0, -2.0, 90.0, 0.0, True)]
    sink = Sink(threshold)
    for byte in b"".join(framed(packet, threshold) for packet in packets):
        sink.receive(bytes([byte]))
    assert sink.got == packets


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"\xff\xff\xff", "larger than"),
        (varint(1001), "larger than"),
        (b"\x04\x00\x03\x01\x00", "left over"),
        (b"\x03\x00\x04\x01", "cut short"),
        (b"\x02\x00\x7f", "does not belong"),
        (b"\x00", "cut short"),
        (varint(len(bomb := varint(900) + zlib.compress(bytes(500_000)))) + bomb, "another size"),
        (b"\x04" + varint(2**20) + b"x", "more than the limit"),
        (b"\x03\x20xx", "corrupt"),
        (framed(to_server.Chat("x" * 101), 256), "longer than"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_malformed_packet_is_named(data, reason):
    sink = Sink(256)
    sink.receive(data)
    assert reason in sink.breach


@settings(max_examples=150)
@given(st.binary(max_size=80))
def test_any_bytes_read_as_any_packet_or_are_a_breach(data):
    for kind in packets_in(login, to_server, to_client, entities):
        try:
            assert isinstance(kind.read(Reader(data)), kind)
        except BreachError as breach:
            assert str(breach).endswith(".")


@pytest.mark.parametrize(
    "tags", [b"\x09\0\0" + b"\x09\0\0\0\1" * 100, b"\x09\0\0\0\x7f\xff\xff\xff", b"\x07\0\0\xff\0\0\0"]
)
def test_hostile_item_tags_are_refused_at_once(tags):
    with pytest.raises(BreachError):
        STACK.read(Reader(struct.pack(">hbh", 1, 1, 0) + tags))


def test_every_item_comes_back_from_its_stack():
    for item in range(len(ITEM_NAMES)):
        stack = stack_of(item, 1, KIT, block("stained_hardened_clay", 11))
        assert STACK.read(Reader(STACK.write(stack))) == stack and item_of(stack.item, KIT) == item


def test_chunks_are_read_from_single_and_bulk_packets():
    section = np.zeros((16, 16, 16), "<u2")
    section[1, 2, 3], section[0, 0, 0] = block("wool", 5), 4000 * 16  # y, z, x; the second is no block of the game's
    column = section.tobytes() + bytes(4096 + 256)
    bulk = b"\x01\x02" + struct.pack(">iiHiiH", -1, 0, 0b10, 0, 0, 0b100) + 2 * column
    chunks = Chunks()
    chunks.take_columns(to_client.Columns.read(Reader(bulk)))
    blocks = chunks.blocks_in(Box((-16, 0, 0), (32, 256, 16)))
    assert np.argwhere(blocks).tolist() == [[3, 17, 2], [19, 33, 2]]

    chunks.take_column(column_packet(5, -7, blocks[:16]))
    chunks.change(Cell(80, 200, -112), block("stone"))
    assert np.argwhere(chunks.blocks_in(Box((80, 0, -112), (16, 256, 16)))).tolist() == [[0, 200, 0], [3, 17, 2]]
    chunks.take_column(column_packet(5, -7, np.zeros_like(blocks[:16])))
    assert (5, -7) in chunks.columns  # a column of air is not taken for one to unload


def test_chat_is_read_without_colours_and_written_as_text():
    assert plain_text(parsed('{"text":"§aA","extra":["b",{"text":"c\\u001b","extra":[{"text":"d"}]}]}')) == "Abcd"
    assert plain_text(parsed("not JSON")) == "not JSON" and plain_text(parsed("[" * 100_000)).startswith("[[")
    assert component('§k"}')["text"] == 'k"}'
