"""The settings stored in a project file, as JSON values by key."""

import json
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from translations_db.errors import StorageError
from translations_db.project.repository import Repository
from translations_db.schema.project_tables import settings


class SettingKey(StrEnum):
    UID = "uid"  # the same in every package of a project, so that they can be merged
    PACKAGE_ID = "copy"  # unique to each package, so it cannot access the sender's local settings
    COPY_IDS = "copy_ids"
    LINK_REVISION = "link_revision"  # regenerated when the linked memories change
    SOURCE_LANGUAGE = "source_lang"
    TARGET_LANGUAGE = "target_lang"
    OMITTED_TERM_COUNT = "omitted_terms"  # of a package: new terms left in the sender's memory
    BY_PARAGRAPH = "by_paragraph"
    MT_DISABLED_BY = "mt_disabled_by"  # the PACKAGE_ID of the file in which MT was turned off


class SettingsRepository(Repository):
    def get_value(self, key: str, default: Any = None) -> Any:
        stored = self._connection.scalar(sa.select(settings.c.value).where(settings.c.key == key))
        try:
            return default if stored is None else json.loads(stored)
        except (TypeError, ValueError) as error:
            path = self._connection.get_execution_options()["path"]
            raise StorageError(f"{path}: setting {key} is corrupt: invalid JSON") from error

    def set_copy_id(self, copy_id: str) -> None:
        self.set_value(SettingKey.COPY_IDS, {str(self.get_value(SettingKey.PACKAGE_ID)): copy_id})

    def set_value(self, key: str, value: Any) -> None:
        row = {"key": key, "value": json.dumps(value)}
        self._connection.execute(settings.insert().prefix_with("OR REPLACE"), row)
