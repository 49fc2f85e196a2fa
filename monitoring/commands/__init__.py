"""The commands that need the database. They import models only once it is connected."""

from monitoring.commands import access, crop_groups, fiware, imports, scenes

imports.app.command()(crop_groups.groups)
imports.app.command()(scenes.scenes)

GROUPS = {"fiware": fiware.app, "import": imports.app, "key": access.keys, "user": access.users}
