{ global: gcnisel_*; local: *; };
