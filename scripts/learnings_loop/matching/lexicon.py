"""General vocabulary, English and French. Nothing here belongs to one technical domain."""

STOP_WORDS = frozenset(
    """a about again all also always am an and another any are as at be because been being both but
    by can could did do does doing done during each either else even ever every for from get gets
    got had has have having he her here his how however i if in into is it its itself just keep let
    like may me might must my need needs of on once one only onto or other otherwise our own per
    please really remember same shall she should since so some still such sure than that the their
    them then there these they this those though through thus to too under until up upon us use used
    uses using very via was we were what whatever when whenever where whereas whether which while
    who whose why will with within would yet you your
    au aux avec c car ce ces cet cette chaque comme d dans de des doit doivent donc dont du elle en
    est et etre faut il ils j je l la le les leur lors lui ma mais mes moi mon ne nos notre nous ou
    par peut peux pour puis qu quand que qui s sa se ses si sinon soit son sont stp sur ta tes ton
    toujours tous tout toute toutes tu un une utiliser vos votre vous y""".split()
)
FILLERS = frozenset("a an the always please toujours".split())
NEGATIONS = frozenset(
    """not no never none nor neither avoid avoids avoiding without unnecessary rarely seldom
    refrain pas jamais aucun aucune eviter evitez evite sans""".split()
)
# These end the reach of a negation and start a new clause.
CONNECTIVES = frozenset(
    """because since so otherwise or but unless if when whenever while until as though although
    whereas car sinon mais donc si quand""".split()
)
CONDITIONS = frozenset("if when whenever while until unless or as si quand".split())
INTRODUCTIONS = frozenset(
    "after as at before during for from if in on since under when with dans en pour si sur".split()
)
# Stop words that stay in a claim, because they have an opposite or fix a direction.
TELLING = frozenset("on keep then than to into from puis".split())
CJK_NEGATIONS = (
    "不要|不能|不会|不必|无需|无法|禁止|避免|没有|切勿|不|勿|ない|ません|않|금지|마세요|없"
    "|(?<!\\S)안(?= )"
)

# One line, two sides. Any word of one side is opposed to any word of the other.
OPPOSITES = """
before ahead prior earlier / after later afterwards
enable activate on / disable deactivate off
true yes / false
allow permit accept allowlist whitelist / deny forbid block reject refuse denylist blacklist
add include keep retain preserve persist / revert remove exclude omit drop delete discard strip
run commit include follow respect honor honour / skip ignore bypass
increase raise higher more larger bigger longer / decrease reduce lower less fewer smaller shorter
start open / stop close
first / last
oldest / newest latest
min minimum least / max maximum most
above / below
inside / outside
high large big long / low small short
fast faster quick / slow slower
succeed success pass work / fail failure break
safe / dangerous
required mandatory / optional
public / private
local locally / remote remotely global globally
absolute / relative
ascending asc / descending desc
sync synchronous synchronously / async asynchronous asynchronously
sequential sequentially serial serially / parallel concurrent concurrently
manual manually / automatic automatically
explicit explicitly / implicit implicitly
eager eagerly / lazy lazily
show visible / hide hidden
temporary temporarily / permanent permanently
present / absent missing
include contain support provide / lack
inclusive / exclusive
uppercase / lowercase
upgrade / downgrade
prepend / append
left / right
top / bottom
shared / separate
tabs / spaces
avant / apres
activer / desactiver
autoriser accepter / interdire refuser
ajouter inclure garder / supprimer retirer exclure
augmenter / reduire diminuer
之前 以前 前に 전에 / 之后 以后 後に 후에
启用 开启 打开 有効 / 禁用 关闭 無効
增加 / 减少
"""
NEGATING_PREFIXES = ("un", "non", "dis", "de", "des", "in", "im", "ir", "비")

# Swapping what stands on the two sides of one of these reverses the advice.
PIVOTS = frozenset("before after then over than into to from avant apres puis".split())

# Words that a second telling swaps freely.
SYNONYMS = """
pass set give supply provide specify put add
call invoke run execute
fail break crash error
need require want
make create produce generate build
check verify validate confirm ensure
get fetch read load retrieve
keep store save persist retain
remove delete drop strip clear supprimer detruire retirer
raise throw return give
start begin launch top
stop halt end finish
large big huge
fast quick quickly
change modify update edit
show display print report
cause trigger lead
reject refuse
hang stall freeze
folder directory
calculate compute
exceed over above beyond
fix solve resolve
wait await
skip omit ignore
happen occur
allow permit
silently quietly
immediately instantly straight
old stale outdated
whole entire full
wrong incorrect invalid bad
right correct proper properly
several multiple many
mean imply
help assist
try attempt
choose pick select prefer
contain hold
appear seem
vanish disappear lose gone
stay remain
become turn
take consume cost
hit reach
find detect notice catch spot
prevent guard
problem issue trouble
usually normally typically often
roughly approximately around
extra additional further
later afterwards
"""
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

NUMBER_WORDS = {
    pair.partition("=")[0]: int(pair.partition("=")[2])
    for pair in """two=2 twice=2 three=3 four=4 five=5 six=6 seven=7 eight=8 nine=9 ten=10 eleven=11
    twelve=12 thirteen=13 fourteen=14 fifteen=15 sixteen=16 seventeen=17 eighteen=18 nineteen=19
    twenty=20 thirty=30 forty=40 fifty=50 sixty=60 seventy=70 eighty=80 ninety=90 hundred=100
    deux=2 trois=3 quatre=4 cinq=5 sept=7 huit=8 dix=10 trente=30""".split()
}
# A unit's size in its family's base unit, so that 300 seconds equals 5 minutes.
UNITS = {
    name: (family, size)
    for family, size, names in (
        ("s", 0.001, "ms millisecond milliseconds"),
        ("s", 1, "s sec secs second seconds seconde secondes"),
        ("s", 60, "min mins minute minutes"),
        ("s", 3600, "h hr hour hours heure heures"),
        ("s", 86400, "d day days jour jours"),
        ("s", 604800, "week weeks semaine semaines"),
        ("s", 2592000, "month months mois"),
        ("b", 1, "byte bytes"),
        ("b", 2**10, "kb kib ko"),
        ("b", 2**20, "mb mib mi mo"),
        ("b", 2**30, "gb gib gi go"),
        ("m", 0.001, "mm millimetre millimetres millimeter millimeters"),
        ("m", 0.01, "cm centimetre centimetres centimeter centimeters"),
        ("px", 1, "px pixel pixels"),
        ("", 1000, "k thousand"),
        ("", 1000000, "million"),
    )
    for name in names.split()
}
