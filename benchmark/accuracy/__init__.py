"""Compare how well canonlog and its rivals recover the state of a long text.

A `plan` lists the runs. `generator` makes a case for each, `grading` runs one of the `arms` on
it, and `runs` ties these together. The method is in benchmark/README.md.
"""
