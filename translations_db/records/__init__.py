"""Plain records and enumerations of the storage API. They import no SQL library."""
