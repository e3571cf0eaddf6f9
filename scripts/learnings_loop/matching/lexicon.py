"""General vocabulary, English and French. Nothing here belongs to one technical domain."""

STOP_WORDS = frozenset(
    """a about again all also always am an and another any are as at be because been being both but
    by can could did do does doing done during each either else even ever every for from get gets
    got had has have having he her here his how however i if in instead into is it its itself just
    keep let like may me might must my need needs of on once one only onto or other otherwise our
    own per please rather really remember same shall she should since so some still such sure than
    that the their them then there these they this those though through thus to too under until up
    upon us use used uses using very via was we were what whatever when whenever where whereas
    whether which while who whose why will with within would yet you your
    au aux avec c car ce ces cet cette chaque comme d dans de des doit doivent donc dont du elle en
    est et etre faut il ils j je l la le les leur lors lui ma mais mes moi mon ne nos notre nous ou
    par peut peux pour puis qu quand que qui s sa se ses si sinon soit son sont stp sur ta tes ton
    toujours tous tout toute toutes tu un une utiliser vos votre vous y""".split()
)
NEGATIONS = frozenset(
    """not no never none nor neither avoid avoids avoiding without unnecessary rarely seldom
    refrain pas jamais aucun aucune eviter evitez evite sans""".split()
)
# Abbreviations and irregular verbs, which no ending leads back from.
FORMS = dict(
    pair.split("=")
    for pair in """db=database dbs=database pkg=package msg=message txn=transaction fn=function
    ctx=context cfg=config cmd=command img=image src=source tmp=temporary kept=keep held=hold
    sent=send ran=run built=build wrote=write written=write lost=lose made=make took=take taken=take
    found=find froze=freeze frozen=freeze broke=break broken=break chose=choose chosen=choose
    gave=give given=give shown=show threw=throw thrown=throw hung=hang caught=catch hid=hide
    hidden=hide paid=pay spent=spend began=begin begun=begin grew=grow grown=grow""".split()
)
NUMBER_WORDS = dict(
    pair.split("=")
    for pair in """two=2 twice=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11
    twelve=12 thirteen=13 fourteen=14 fifteen=15 sixteen=16 seventeen=17 eighteen=18 nineteen=19
    twenty=20 thirty=30 forty=40 fifty=50 sixty=60 seventy=70 eighty=80 ninety=90 hundred=100
    deux=2 trois=3 quatre=4 cinq=5 sept=7 huit=8 dix=10 trente=30""".split()
)
