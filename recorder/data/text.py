"""Making text storable when a terminal or a file name did not give it in UTF-8."""

# Python keeps each byte that it could not decode as a lone surrogate, which no file or database accepts.
_WESTERN = {0xDC00 + byte: bytes([byte]).decode("cp1252", errors="replace") for byte in range(0x80, 0x100)}


def storable(text: str) -> str:
    return text.translate(_WESTERN)
