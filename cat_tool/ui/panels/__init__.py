"""The editor's side panels and the QA annotations that they share with the grid."""
