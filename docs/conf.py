"""Sphinx's settings. The reference pages come from the hone program that $HONE names."""
import os
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parent
sys.dont_write_bytecode = True
sys.path.insert(0, str(DOCS / "_ext"))

project = "hone"
extensions = ["myst_parser", "hone_domain"]
hone_program = os.environ.get("HONE", str(DOCS.parent / "build" / "hone"))

nitpicky = True
highlight_language = "text"
myst_heading_anchors = 3

html_theme = "furo"
html_title = "hone"
html_show_copyright = False
html_show_sourcelink = False
html_copy_source = False
html_static_path = ["_static"]
html_css_files = ["reference.css"]
