"""What the search knows of English and Chinese."""

_GRAMMAR = """
a about above after again all also am an and any are aren as at be because been before being below between both but by
can could couldn d did didn do does doesn doing don done down during each either else ever few for from further had
has hasn have haven having he her here hers herself him himself his how i if in into is isn it its itself just let ll
m many may me might more most much must my myself no nor not of off on once only or other our ours out over own please
re s same shall she should so some such t than that the their theirs them themselves then there these they this those
through to too under until up us ve very was wasn we were weren what when where which while who whom whose why will
with would wouldn you your yours yourself
"""
# Words with which one greets, agrees, or asks about anything at all. They are often rare in notes, and would then pass
# for telling ones.
_ASKING = """
according anything ask asked consider considered currently describe described discuss discussed explain get give got
happen happened kind kinds know likely make mention mentioned need probably recall recently regarding remember remind
said say show something sort specific take talk talked tell thing things think told type types use used want way ways
ahead bye continue exactly fine good great hello hey hi ok okay sorry sounds sure thank thanks try wait yeah yep yes
"""
# The stemmer knows only regular endings, and a question says "buy" where the note says "bought".
_IRREGULAR = """
become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught child/children
choose/chose/chosen come/came die/died/dying draw/drew/drawn drink/drank drive/drove/driven eat/ate/eaten
fall/fell/fallen feed/fed feel/felt fight/fought find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
get/got/gotten give/gave/given go/went/gone/goes grow/grew/grown hear/heard hide/hid/hidden hold/held keep/kept
know/knew/known lead/led learn/learnt leave/left lend/lent lose/lost make/made man/men mean/meant meet/met pay/paid
person/people ride/rode/ridden run/ran say/said see/saw/seen sell/sold send/sent shoot/shot sing/sang/sung sit/sat
sleep/slept speak/spoke/spoken spend/spent stand/stood steal/stole/stolen swim/swam take/took/taken teach/taught
tell/told think/thought throw/threw/thrown understand/understood wake/woke wear/wore/worn win/won woman/women
write/wrote/written
"""
# Other spellings, short forms and everyday words for the same thing.
_SAME = """
application/app authentication/auth configuration/config database/db directory/folder documentation/docs
environment/env information/info kubernetes/k8s production/prod repository/repo delete/remove error/failure
color/colour favorite/favourite center/centre behavior/behaviour organize/organise license/licence theater/theatre
mother/mom/mum father/dad grandmother/grandma grandfather/grandpa child/children/kid colleague/coworker
photo/picture/pic/photograph movie/film television/tv bicycle/bike vacation/holiday university/college shop/store
buy/bought/purchase begin/began/start finish/complete fix/repair ill/sick
two/2 three/3 four/4 five/5 six/6 seven/7 eight/8 nine/9 ten/10
"""

COMMON = frozenset([*_GRAMMAR.split(), *"的了是吗呢吧啊呀么嗎麼什哪我你他她它们們这這那在和与與把被就都也很请請怎"])
ASKING = frozenset([*_ASKING.split(), *"帮幫下个個些有还還记記得说說过過要想能给給一好谢謝不"])
_FORMS = {word: group.split("/") for group in (_IRREGULAR + _SAME).split() for word in group.split("/")}


def forms_of(word: str) -> list[str]:
    """The word, and those that stand for it."""
    bases = (
        word.removesuffix(ending) for ending in ("", "s", "ed", "ing") if len(word) > len(ending) + 2 or not ending
    )
    return next((list(dict.fromkeys([word, *_FORMS[base]])) for base in bases if base in _FORMS), [word])
