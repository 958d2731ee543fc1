"""The documents: their links lead somewhere, and the files and flags that they name exist."""

import os
import re
import subprocess
import unittest
from pathlib import Path

PAGES = [Path("README.md"), *sorted(Path("docs").glob("*.md"))]


def prose(page):
    """The text of a page without its blocks of code."""
    return re.sub(r"^ *```.*?^ *```", "", page.read_text("utf-8"), flags=re.M | re.S)


def anchors(page):
    """The anchors that GitHub gives to a page's headings. It numbers those that repeat."""
    found = set()
    for heading in re.findall(r"^#+ (.*)", prose(page), flags=re.M):
        anchor = first = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{first}-{repeats}"
        found.add(anchor)
    return found


def local_links(page):
    """Each link within the project, as its file and its anchor, which may be empty."""
    for target in re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        if "://" not in target:
            name, _, anchor = target.partition("#")
            yield (page.parent / name if name else page), anchor


def help_text(*command):
    return subprocess.check_output([os.environ["CAROM"], *command, "--help"], text=True)


class Documents(unittest.TestCase):
    def test_every_link_leads_to_a_file_and_a_heading(self):
        broken = [f"{page}: {file}#{anchor}"
                  for page in PAGES for file, anchor in local_links(page)
                  if not file.exists() or (anchor and anchor not in anchors(file))]
        self.assertEqual(broken, [])

    def test_the_readme_lists_every_page(self):
        listed = {file for file, _ in local_links(PAGES[0])}
        self.assertEqual(set(PAGES[1:]) - listed, set())

    def test_every_source_file_that_is_named_exists(self):
        path = r"`((?:core|protocol|server|clients|tests|\.make|\.ci)/[a-z0-9_./-]*)`"
        missing = [f"{page}: {name}" for page in PAGES for name in re.findall(path, prose(page))
                   if not Path(name).exists() and name != "tests/node_modules"]
        self.assertEqual(missing, [])

    def test_every_flag_is_in_the_manual_and_the_man_page(self):
        commands = re.findall(r"^  ([a-z]+)  ", help_text(), flags=re.M)
        self.assertIn("serve", commands)
        man_page = Path("docs/carom.1").read_text("utf-8").replace("\\-", "-")
        for command in commands:
            page = Path("docs/operating.md" if command == "serve" else "docs/commands.md")
            flags = set(re.findall(r"^  (--[a-z-]+)", help_text(command), flags=re.M)) - {"--help"}
            for name, text in [(page, page.read_text("utf-8")), ("the man page", man_page)]:
                with self.subTest(command=command, where=name):
                    self.assertEqual(flags - set(re.findall(r"--[a-z-]+", text)), set())
