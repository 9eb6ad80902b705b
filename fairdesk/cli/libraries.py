"""Names the system packages that are missing, before Qt aborts for want of them."""

import os
import sys

from fairdesk.engine.errors import FairDeskError
from fairdesk.engine.i18n import say
from fairdesk.system_libraries import missing_libraries


def check_libraries(window: bool) -> None:
    """Plots and reports need fewer than the window does. The double-click application carries its own."""
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    on_x = window and platform.startswith("xcb") and bool(os.environ.get("DISPLAY"))
    if not getattr(sys, "frozen", False) and (missing := missing_libraries(on_x)):
        raise FairDeskError(say("window.libraries", packages=" ".join(missing)))
