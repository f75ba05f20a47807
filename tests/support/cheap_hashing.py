"""`sayso` with Argon2 at a low cost, for the server that tests share. Others keep the real one, 100 MiB a hash."""

from django.contrib.auth.hashers import Argon2PasswordHasher

from console.cli.main import main

if __name__ == "__main__":
    Argon2PasswordHasher.memory_cost = 1024
    main()
