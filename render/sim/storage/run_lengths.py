"""A set of indices, stored as runs of equal words."""

from __future__ import annotations

from collections.abc import Sequence

from render.base.bits import low_bits
from render.base.lazy import Array, np
from render.base.named_tuple import NamedTuple

# The length of a word in a *bitmap*, which is an array of uint32 with a bit for each index, lowest
# first.
BITMAP_WORD = 32


class RunLengths(NamedTuple):
    """A run-length encoded set of indices, such as those of one faction's pieces.

    Bit b of word w stands for the index w × `word_length` + b. Run r is the word `words[r]`,
    repeated from word number `starts[r]` up to `starts[r + 1]`. Both arrays are of int64.
    """

    word_length: int
    starts: Array
    words: Array

    @classmethod
    def of_bitmap(cls, bitmap: Array, start: int) -> RunLengths:
        """Return a bitmap, whose first bit is the index `start`, with a run for each word."""
        first_word = start // BITMAP_WORD
        starts = np.arange(first_word, first_word + len(bitmap) + 1)
        return cls(BITMAP_WORD, starts, bitmap.astype(np.int64))

    @classmethod
    def joined(cls, parts: Sequence[RunLengths]) -> RunLengths:
        """Join the results of `between` for consecutive ranges, and merge equal neighbours."""
        starts = np.concatenate([part.starts[:-1] for part in parts])
        words = np.concatenate([part.words for part in parts])
        # Where one range ends inside a word, the next begins with the rest of that word.
        firsts = np.flatnonzero(np.diff(starts, prepend=-1))
        starts = np.append(starts[firsts], parts[-1].starts[-1])
        return cls(parts[0].word_length, starts, np.bitwise_or.reduceat(words, firsts)).merged()

    def merged(self) -> RunLengths:
        """Return the same set, with equal neighbouring runs made into one."""
        is_kept = np.ones(len(self.starts), bool)
        is_kept[1:-1] = self.words[1:] != self.words[:-1]
        return self._replace(starts=self.starts[is_kept], words=self.words[is_kept[:-1]])

    def between(self, start: int, stop: int) -> RunLengths:
        """Return the part from the index `start` up to `stop`, which the runs must cover.

        Its first and last words are runs of their own.
        """
        first_word, first_bit = divmod(start, self.word_length)
        last_word, last_bit = divmod(stop - 1, self.word_length)
        if first_word == last_word:
            starts = np.array([first_word, first_word + 1])
            words = self._words_at(starts[:1])
        else:
            low, high = np.searchsorted(self.starts, [first_word + 1, last_word - 1], "right")
            second = [first_word + 1] if first_word + 1 < last_word else []
            ends = [first_word, *second], [last_word, last_word + 1]
            starts = np.concatenate([ends[0], self.starts[low:high], ends[1]])
            head = self._words_at(np.array(ends[0]))
            words = np.concatenate([head, self.words[low:high], self._words_at(starts[-2:-1])])
        words[0] &= ~low_bits(first_bit)
        words[-1] &= low_bits(last_bit + 1)
        return self._replace(starts=starts, words=words)

    def recut(self, word_length: int, start: int, stop: int) -> RunLengths:
        """Return the same as `between`, in words of another length."""
        if word_length == self.word_length:
            return self.between(start, stop)
        first_word = start // word_length
        count = (stop - 1) // word_length + 1 - first_word
        bits = np.zeros(count * word_length, np.uint8)
        bits[start % word_length :][: stop - start] = self.unpacked(start, stop)
        padded = np.zeros((count, 64), np.uint8)
        padded[:, :word_length] = bits.reshape(count, word_length)
        words = np.packbits(padded, bitorder="little").view("<i8")
        each_word = RunLengths(word_length, first_word + np.arange(count + 1), words)
        return each_word.merged().between(start, stop)

    def dealt(self, hands: int, first_hand: int) -> list[RunLengths]:
        """Deal the indices in rising order into several sets, as cards are dealt into hands."""
        # A run stays a run only if each of its words gives the same number to every hand.
        lengths = np.diff(self.starts)
        parts = np.where(np.bitwise_count(self.words) % hands, lengths, 1)
        earlier_parts = np.cumsum(parts) - parts
        starts = np.repeat(self.starts[:-1] - earlier_parts, parts) + np.arange(parts.sum())
        words = np.repeat(self.words, parts)
        split = self._replace(starts=np.append(starts, self.starts[-1]), words=words)
        counts = split._run_counts()
        hand = (first_hand + np.cumsum(counts) - counts) % hands
        dealt = np.zeros((hands, len(words)), np.int64)
        for bit in range(self.word_length):
            dealt[hand, np.arange(len(words))] |= words & 1 << bit
            hand = (hand + (words >> bit & 1)) % hands
        return [split._replace(words=its_words) for its_words in dealt]

    def unpacked(self, start: int, stop: int) -> Array:
        """Return a byte, 0 or 1, for each index from `start` up to `stop`."""
        part = self.between(start, stop)
        words = np.repeat(part.words, np.diff(part.starts)).astype("<i8").view(np.uint8)
        bits = np.unpackbits(words.reshape(-1, 8), 1, self.word_length, "little")
        return bits.ravel()[start % self.word_length :][: stop - start]

    def indices(self, most: int | None = None) -> Array:
        """Return the indices in the set in rising order, or only the first `most`."""
        runs = np.flatnonzero(self.words)
        if most is not None:
            runs = runs[: np.searchsorted(np.cumsum(self._run_counts()[runs]), most) + 1]
        lengths = np.diff(self.starts)[runs]
        earlier_words = np.cumsum(lengths) - lengths
        numbers = np.repeat(self.starts[runs] - earlier_words, lengths) + np.arange(lengths.sum())
        # Each word is unpacked into 2^shift bytes.
        shift, dtype = (5, "<u4") if self.word_length <= 32 else (6, "<u8")
        words = np.repeat(self.words[runs].astype(dtype), lengths)
        found = np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little"))
        indices = (numbers * self.word_length)[found >> shift] + (found & low_bits(shift))
        return np.asarray(indices[:most])

    def holds(self, indices: Array) -> Array:
        """Return whether each index is in the set. The runs must cover them all."""
        numbers, bits = np.divmod(indices, self.word_length)
        return np.asarray(self._words_at(numbers) >> bits & 1 == 1)

    def count_below(self, indices: Array) -> Array:
        """Return how many of the set's indices are below each of these."""
        numbers, bits = np.divmod(indices, self.word_length)
        runs = np.searchsorted(self.starts[:-1], numbers, "right") - 1
        counts = self._run_counts()
        words = self.words[runs]
        earlier_runs = (np.cumsum(counts) - counts)[runs]
        earlier_words = np.bitwise_count(words) * (numbers - self.starts[runs])
        return np.asarray(earlier_runs + earlier_words + np.bitwise_count(words & ~(-1 << bits)))

    @property
    def size(self) -> int:
        """The number of indices in the set."""
        return int(self._run_counts().sum())

    @property
    def highest(self) -> int:
        """The highest index in the set, which must not be empty."""
        run = int(np.flatnonzero(self.words)[-1])
        last_word = int(self.starts[run + 1]) - 1
        return last_word * self.word_length + int(self.words[run]).bit_length() - 1

    def _run_counts(self) -> Array:
        """Return the number of indices in each run."""
        return np.asarray(np.bitwise_count(self.words) * np.diff(self.starts))

    def _words_at(self, numbers: Array) -> Array:
        """Return the word that has each of these numbers."""
        return np.asarray(self.words[np.searchsorted(self.starts, numbers, "right") - 1])


def edges(sets: Sequence[RunLengths]) -> RunLengths:
    """Return the indices at which any of some sets differs from what it is one index lower.

    The sets must cover the same words. The result says nothing true about the very first index.
    """
    word_length = sets[0].word_length
    end = sets[0].starts[-1]
    # A run's first word follows another word, and the rest follow themselves, so it gives two runs.
    bounds = np.concatenate([runs.starts + offset for runs in sets for offset in (0, 1)])
    bounds.sort(kind="stable")
    starts = bounds[(np.diff(bounds, prepend=-1) != 0) & (bounds <= end)]
    changed = np.zeros(len(starts) - 1, np.int64)
    for runs in sets:
        words = runs._words_at(starts[:-1])
        carried = np.roll(words, 1) >> word_length - 1
        changed |= words ^ (words << 1 | carried)
    return RunLengths(word_length, starts, changed & low_bits(word_length))
