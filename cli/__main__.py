"""`python -m dsep.cli`, for systems where the `dsep` command is not on the path."""

from dsep.cli import main

if __name__ == "__main__":
    main()
