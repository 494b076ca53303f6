"""Tables for statistics, which pool the recordings of a study."""
