"""Shows a small model in a notebook, as its trace page."""

import html
from collections.abc import Callable

from ._limits import Limits

#: A page that is larger, or slower to make, would hold a notebook up.
_LIMITS = Limits(threads=1, memory=8 << 20, seconds=0.5)
_MOST_CHARACTERS = 1 << 20


def frame(title: str, page: Callable[[Limits], str | None]) -> str | None:
    """Put the page in a frame of its own. Without a page, a notebook shows the `repr`."""
    try:
        text = page(_LIMITS)
    except (ValueError, MemoryError, TimeoutError):
        return None
    if text is None or len(text) > _MOST_CHARACTERS:
        return None
    return (
        f"<pre>{html.escape(title)}</pre>"
        f'<iframe title="trace" sandbox="allow-scripts" srcdoc="{html.escape(text)}" '
        'style="width: 100%; height: 640px; border: 1px solid #8884"></iframe>'
    )
