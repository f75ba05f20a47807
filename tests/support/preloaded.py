"""Importing this loads Django, the models and the API, and then forgets the settings. Only `forked.py` wants that."""

import gc
import os
import sys
from importlib import import_module

import django
from django.conf import settings
from django.db import connections
from django.utils.functional import empty

import console

# Not Daphne, which opens its event loop as it is imported.
_MODULES = (
    *("console.cli.commands", "console.cli.run", "console.cli.hosting.admin", "console.cli.hosting.migrating"),
    *("console.http.urls", "executions.coordinator.embedded", "django.db.migrations.executor", "twisted.web.http"),
    "pytest",
)

for name in [each for each in os.environ if each.startswith("SAYSO_")]:
    del os.environ[name]
os.environ |= {"DJANGO_SETTINGS_MODULE": "console.settings", "SAYSO_DATA_DIR": "/nonexistent"}
django.setup()
for module in _MODULES:
    import_module(module)
assert "console.http.middleware" not in sys.modules, "It reads a setting as it is imported."

del connections["default"], connections.settings, sys.modules["console.settings"], console.settings
settings._wrapped, connections._settings = empty, None
gc.freeze()
