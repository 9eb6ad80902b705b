"""The words of a column's heading."""

import re
import unicodedata


def heading_words(heading: str) -> list[str]:
    """A heading cut at punctuation, digits and camelCase, in lower case and without accents."""
    plain = "".join(sign for sign in unicodedata.normalize("NFKD", heading) if not unicodedata.combining(sign))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", plain)
    return re.findall(r"[^\W\d_]+", spaced.casefold())
