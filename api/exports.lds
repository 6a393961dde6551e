/* The public classes and functions. Everything else in the namespace is hidden already. */
{ global: _ZN7gcnisel*; _ZNK7gcnisel*; local: *; };
