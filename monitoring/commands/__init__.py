"""The commands that need the database. They import models only once it is connected."""

from monitoring.commands import access, crop_groups, imports

imports.app.command()(crop_groups.groups)

GROUPS = {"import": imports.app, "key": access.keys, "user": access.users}
