"""The gallery as a static site, which needs no server and no network."""

from dsep.gallery.site.pages import build_site

__all__ = ["build_site"]
