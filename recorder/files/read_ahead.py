"""Reading on one core while the reader's caller works on another. Without it, `analyze` misses its speed target."""

from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import islice
from typing import TypeVar

Block = TypeVar("Block")


def read_ahead(blocks: Generator[Block, None, None]) -> Iterator[Block]:
    """Yield the same blocks and errors in the same order. Many callers want only the first, which starts no thread."""
    with closing(blocks):
        yield from islice(blocks, 1)
        with ThreadPoolExecutor(1, "reader") as reader:
            coming = reader.submit(next, blocks, None)
            while (block := coming.result()) is not None:
                coming = reader.submit(next, blocks, None)
                yield block
