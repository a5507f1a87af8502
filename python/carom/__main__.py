"""`python -m carom` is the program `carom`, for where pip's scripts are not on the PATH."""

from _carom_program import main

if __name__ == "__main__":
    main()
