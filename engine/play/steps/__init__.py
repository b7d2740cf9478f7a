"""For a small model: an instruction becomes actions through several short questions.

Start at `stepwise.py`. The prompts are measured: after changing one, run `bench instructions`.
"""
