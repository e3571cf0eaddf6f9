"""Words that say too little to be a skill's trigger, in English and French."""

from ..matching.words import fold, stem

# Words of any request. A phrase made of these alone would fire all day.
_FILLERS = frozenset(
    """add check code continue file files fine fix give go good great hello help hey hi look make
    new next now ok okay out quick run see show skill skills something start tell thanks thing
    things today try want work works yes aide alors bonjour bien ca fais faire fait fichier lance
    maintenant merci oui peux plait regarde salut svp te va vas veux voir""".split()
)
# Each needs an object or a qualifier: "import" is asked of a spreadsheet, a module and a key.
_COMMON = """accept adjust allow analyse analyze answer append apply ask assess attach begin break
    bring build calculate call cancel change choose clean clear close collect combine come commit
    compare compile complete compute configure confirm connect convert copy correct count create cut
    debug decide define delete deploy describe design detect disable display download draft draw
    drop edit enable ensure enter evaluate examine execute explain explore export extend extract
    fail fetch fill filter find finish follow format gather generate grab handle identify implement
    import improve include insert inspect install investigate join know launch leave list load
    locate log manage mark measure merge modify move name open optimise optimize organise organize
    parse pass paste pick plan post prepare print process produce provide publish pull push put
    query read record redo refresh release reload remove rename render repair replace reply report
    request reset resolve restart restore retry return review rewrite save say scan search select
    send set setup share ship solve sort split stop store submit suggest summarise summarize switch
    sync take test think track transform translate turn undo update upgrade upload validate verify
    view wait watch write after app before bug case data document error every first folder issue
    item last latest line more output page problem project result script step stuff task text time
    user value way affiche ajoute ameliore cherche charge copie corrige cree demarre deplace donne
    ecris ecrire efface enregistre envoie envoyer essaie explique ferme genere installe lire lis
    mets mettre modifie montre nettoie ouvre ouvrir prends remplace supprime telecharge trouve
    valide verifie verifier""".split()
_COMMON_STEMS = frozenset(map(stem, [*_COMMON, *_FILLERS]))


def is_telling(words: list[str]) -> bool:
    """Tell whether `words` could name a task: one is rare, or two are more than fillers."""
    said = [fold(word) for word in words if fold(word) not in _FILLERS]
    return len(said) > 1 or any(stem(word) not in _COMMON_STEMS for word in said)
