"""Seeds, their commitments, and the words that both schemes draw from them."""

import secrets
from collections.abc import Iterator
from hashlib import sha256
from itertools import count
from struct import Struct

WORD_RANGE = 2**32
_FIRST_WORD, _WORDS = Struct(">I").unpack_from, Struct(">8I").unpack
_KEY_BYTES = 64
_INNER, _OUTER = (bytes(byte ^ pad for byte in range(256)) for pad in (0x36, 0x5C))


def new_seed() -> str:
    """A server seed: 256 bits from the operating system, as hex text."""
    return secrets.token_hex(32)


def commitment(server_seed: str) -> str:
    """What a server publishes before play: the SHA-256 of the seed's UTF-8 text, in hex."""
    return sha256(server_seed.encode()).hexdigest()


class SeedStream:
    """Block k of roll i is HMAC-SHA256, with the server seed as key, of `CLIENT:i:k`."""

    def __init__(self, server_seed: str, client_seed: str) -> None:
        # RFC 2104, with the key hashed once for the whole game: twice as fast as `hmac`.
        key = server_seed.encode()
        key = (sha256(key).digest() if len(key) > _KEY_BYTES else key).ljust(_KEY_BYTES, b"\0")
        self._inner = sha256(key.translate(_INNER) + client_seed.encode())
        self._outer = sha256(key.translate(_OUTER))

    def block(self, roll: int, number: int) -> bytes:
        inner, outer = self._inner.copy(), self._outer.copy()
        inner.update(b":%d:%d" % (roll, number))
        outer.update(inner.digest())
        return outer.digest()

    def words(self, roll: int) -> Iterator[int]:
        for number in count():
            yield from _WORDS(self.block(roll, number))

    def below(self, roll: int, bound: int) -> int:
        """A whole number from 0. Words past the last multiple of `bound` would bias it."""
        (word,), limit = _FIRST_WORD(self.block(roll, 0)), WORD_RANGE - WORD_RANGE % bound
        if word >= limit:
            word = next(word for word in self.words(roll) if word < limit)
        return int(word % bound)

    def fractions(self, nonce: int, throw: int, dice: int, sides: int) -> int:
        """The scheme `floats`: a die for each word. Gives the outcome of a nonce's nth throw."""
        outcome, words = 0, None
        for place in range(throw * dice, (throw + 1) * dice):
            if words is None or not place & 7:
                words = _WORDS(self.block(nonce, place >> 3))
            outcome = outcome * sides + (words[place & 7] * sides >> 32)
        return outcome
