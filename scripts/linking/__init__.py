"""Building and scoring the entity linker."""
