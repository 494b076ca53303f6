"""Lab Streaming Layer. Importing `inlet` or `outlets` loads pylsl, so only `streams` does, when switched on."""
