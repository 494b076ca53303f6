"""Lab Streaming Layer. Only `streams` may be imported from outside, and it loads pylsl only when switched on."""
