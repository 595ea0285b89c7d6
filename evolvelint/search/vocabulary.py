"""What the search knows of English and Chinese."""

from evolvelint.formats.vocabulary import GRAMMAR

_MORE_GRAMMAR = """
above again am aren because before being below between both could couldn d didn does doesn doing don done down during
each either else ever few further hasn haven having here hers herself him himself how isn itself just let ll m many
may might more most much must myself no nor not off once only other ours out over own please re s same shall should
some such t than theirs themselves these those through too under until up us ve very wasn weren where while whom whose
why wouldn yours yourself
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

COMMON = frozenset(
    [*GRAMMAR, *_MORE_GRAMMAR.split(), *"的了是吗呢吧啊呀么嗎麼什哪我你他她它们們这這那在和与與把被就都也很请請怎"]
)
ASKING = frozenset([*_ASKING.split(), *"帮幫下个個些有还還记記得说說过過要想能给給一好谢謝不"])
_FORMS = {word: group.split("/") for group in (_IRREGULAR + _SAME).split() for word in group.split("/")}


def forms_of(word: str) -> list[str]:
    """The word, and those that stand for it."""
    bases = (
        word.removesuffix(ending) for ending in ("", "s", "ed", "ing") if len(word) > len(ending) + 2 or not ending
    )
    return next((list(dict.fromkeys([word, *_FORMS[base]])) for base in bases if base in _FORMS), [word])
