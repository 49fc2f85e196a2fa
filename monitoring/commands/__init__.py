"""The commands that need the database. They import models only once it is connected."""

from monitoring.commands import access, imports

GROUPS = {"import": imports.app, "key": access.keys, "user": access.users}
