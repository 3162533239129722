"""Builds the manual as a site: sphinx-build -W docs site"""

project = "navmesh"
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon", "sphinxcontrib.mermaid"]
html_theme, html_title = "furo", "navmesh"
html_show_copyright = html_show_sphinx = False

myst_heading_anchors = 4
myst_fence_as_directive = ["mermaid"]

default_role = "literal"  # docstrings put names between single backticks
autodoc_typehints = "none"
autodoc_member_order = "bysource"
toc_object_entries_show_parents = "hide"
