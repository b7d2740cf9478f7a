"""From graded trials to figures, warnings, tables and a chart."""
