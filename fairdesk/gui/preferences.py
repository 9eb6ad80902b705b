"""The user's preferences, stored with QSettings."""

import json
from pathlib import Path
from typing import Any

from PySide6.QtCore import QByteArray, QLocale, QSettings

LANGUAGES = {"en": "English", "fr": "Français"}
MAX_RECENT = 8


class Preferences:
    def __init__(self) -> None:
        self._store = QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "FairDesk", "FairDesk")

    def get(self, key: str, default: Any = None) -> Any:
        try:
            return json.loads(str(self._store.value(key)))
        except ValueError:
            return default

    def put(self, key: str, value: Any) -> None:
        self._store.setValue(key, json.dumps(value))
        self._store.sync()

    def layout(self, key: str) -> QByteArray:
        return QByteArray.fromBase64(self.get(f"layout/{key}", "").encode())

    def put_layout(self, key: str, state: QByteArray) -> None:
        self.put(f"layout/{key}", bytes(state.toBase64().data()).decode())

    @property
    def language(self) -> str:
        return str(self.get("language") or ("fr" if QLocale.system().name().startswith("fr") else "en"))

    @property
    def recent(self) -> list[Path]:
        return [Path(name) for name in self.get("recent", [])]

    @property
    def folder(self) -> Path:
        """The folder in which a file dialog starts."""
        return self.recent[0].parent if self.recent else Path.home()

    def add_recent(self, path: Path) -> None:
        paths = dict.fromkeys([path.absolute(), *self.recent])
        self.put("recent", [str(each) for each in paths][:MAX_RECENT])
