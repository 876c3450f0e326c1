"""Filters for GNU gettext catalogs: PO, POT and MO."""
