"""Report writers. Every file format is rendered from one `ReportContent`."""
