"""Checks that the library's public names, as `cargo doc` shows them, are exactly those of golden/surface."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PAGES = ROOT / "target" / "doc" / "posetape"
MEMBER = re.compile(r'id="(?:structfield|variant|method|tymethod|associatedconstant)\.([\w.]+)"')
# What follows lists other people's methods.
FOREIGN = re.compile(r'id="(?:trait-implementations|synthetic-implementations|implementors)"')


def public_names() -> set[str]:
    names = set()
    for page in re.findall(r'href="([\w/]+\.\w+\.html)"', (PAGES / "all.html").read_text()):
        item = re.sub(r"\w+\.(\w+)\.html", r"\1", page).replace("/", "::")
        own = FOREIGN.split((PAGES / page).read_text())[0]
        names |= {item, *(f"{item}::{member.replace('.field.', '.')}" for member in MEMBER.findall(own))}
    # A heading, and the variants of the standard library's type.
    return {name for name in names if not name.endswith(".fields") and not name.startswith("Result::")}


found, listed = public_names(), set((ROOT / "golden" / "surface" / "library.txt").read_text().split())
for words, names in (("released, and now gone", listed - found), ("not listed yet", found - listed)):
    for name in sorted(names):
        print(f"{words}: {name}")
sys.exit(found != listed)
