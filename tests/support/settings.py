"""Settings for the tests that use Django inside the test process. Each gets a data folder from a fixture."""

from pathlib import Path

from console.settings import *  # noqa: F403

# A test that forgets the fixture fails on every machine, and never reaches a contributor's own data.
DATA_DIR = Path("/dev/null/data")
SECRET_KEY = "for tests only"
SANDBOX = "off"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
