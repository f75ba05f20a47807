"""Prints the OpenAPI document, from which the front end's client is generated."""

import json

from django.core.management.base import BaseCommand

from console.api.root import api


class Command(BaseCommand):
    help = "Print the OpenAPI document."

    def handle(self, *args: object, **options: object) -> None:
        self.stdout.write(json.dumps(api.get_openapi_schema(), indent=2))
