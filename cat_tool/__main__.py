"""Entry point of `python -m cat_tool`."""

from cat_tool.cli.main import main

if __name__ == "__main__":
    main()
