"""Rewrites the schemas, the manual's references and the listing of the public API.

It needs the core and every first-party plugin installed.
"""

import argparse

from generators import api_listing
from generators.files import API, COMMAND, ROOT, SCHEMAS, generated_files


def main() -> None:
    parser = argparse.ArgumentParser(prog=COMMAND, description=__doc__)
    parser.add_argument("--change-api", action="store_true", help="let public lines change or go")
    change_api = parser.parse_args().change_api
    files = {ROOT / path: text for path, text in generated_files().items()}
    lost = api_listing.withdrawn((ROOT / API).read_text(encoding="utf-8"), files[ROOT / API])
    if lost and not change_api:
        heading = "Plugins rely on these. Restore them, or pass --change-api if none can break:"
        raise SystemExit("\n  ".join([heading, *lost]))
    for file in set((ROOT / SCHEMAS).glob("*.json")) - files.keys():
        file.unlink()
        print(f"removed {file.relative_to(ROOT)}")
    for file, text in files.items():
        if not file.exists() or file.read_text(encoding="utf-8") != text:
            file.write_text(text, encoding="utf-8", newline="\n")
            print(f"wrote {file.relative_to(ROOT)}")


if __name__ == "__main__":
    main()
