"""Counter-based random streams (SplitMix64). Each game has its own, so no game depends on any other."""

from knockback.jit import Record, compiled, f64, u64


class Stream(Record):
    counter: u64


@compiled
def mix(key: int, number: int) -> u64:
    """The `number`th random word of the sequence that `key` names."""
    word = u64(key) + (u64(number) + u64(1)) * u64(0x9E3779B97F4A7C15)
    word = (word ^ (word >> u64(30))) * u64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> u64(27))) * u64(0x94D049BB133111EB)
    return word ^ (word >> u64(31))


@compiled
def fraction(word: u64) -> float:
    """A random word as a number in [0, 1)."""
    return f64(word >> u64(11)) * 2.0**-53


@compiled
def next_word(stream: Stream) -> u64:
    stream.counter += u64(1)
    return mix(0, stream.counter)


@compiled
def uniform(stream: Stream, low: float, high: float) -> float:
    return low + (high - low) * fraction(next_word(stream))


@compiled
def happens(stream: Stream, probability: float) -> bool:
    return fraction(next_word(stream)) < probability


@compiled
def below(stream: Stream, count: int) -> int:
    """A whole number from 0 to `count - 1`."""
    return int(fraction(next_word(stream)) * count)


@compiled
def gaussian(stream: Stream) -> float:
    """Nearly normal, with mean 0 and deviation 1: the sum of the four quarters of one word."""
    word, quarter = next_word(stream), u64(0xFFFF)
    total = (word & quarter) + (word >> u64(16) & quarter) + (word >> u64(32) & quarter) + (word >> u64(48))
    return (f64(total) / 65535.0 - 2.0) * 3.0**0.5
