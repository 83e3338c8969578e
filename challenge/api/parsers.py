from collections.abc import Mapping
from typing import IO, Any

import msgspec
from rest_framework.exceptions import ParseError, UnsupportedMediaType
from rest_framework.parsers import BaseParser


class JSONParser(BaseParser):
    """Parses with msgspec, which is faster than `json` and rejects NaN and lone surrogates."""

    media_type = "application/json"
    # An overflowing number becomes infinity, so that its field's validation reports it.
    decoder = msgspec.json.Decoder(float_hook=float)

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> Any:
        if (media_type or "").partition(";")[0].strip().lower() != self.media_type:
            raise UnsupportedMediaType("", "Send the body as Content-Type: application/json.")
        try:
            return self.decoder.decode(stream.read())
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise ParseError(f"The body is not valid JSON in UTF-8: {error}.") from None
        except RecursionError:
            raise ParseError("The body is nested too deeply.") from None
