"""What the code that compares wordings shares. Each use adds the words that say nothing in its own field."""

# Without "no" and "not", since a rule and its opposite must differ.
_GRAMMAR = """
a about after all also an and any are as at be been but by can did do for from had has have he her his i if in into is
it its me my of on or our she so that the their them then there they this to was we were what when which who will with
would you your
"""
GRAMMAR = frozenset(_GRAMMAR.split())
CJK_LETTERS = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"  # for a character class
