"""The differences that leave a lesson's meaning alone. Any that is not listed here counts."""

# Left out of the comparison.
FILLERS = frozenset(
    """a an the any that which you we it they them there of is are be been being has have do does
    will please and then also simply actually really very le la les ne toujours""".split()
)
# Each phrase is replaced by its key before fillers go. A key with an underscore protects a phrase
# whose sense depends on a filler: "a few" is not "few".
PHRASES = {
    tuple(phrase.split()): spelling
    for spelling, phrases in {
        "": "note that, remember to, remember that, make sure, be sure to, make sure to",
        "not": "instead of, rather than, stop using, au lieu de",
        "not_always": "not always",
        "not_only": "not only, not just, not simply",
        "not_very": "not very, not really",
        "may_not": "may not, might not",
        "a_few": "a few",
        "a_little": "a little",
        "must": "have to, has to, need to, needs to",
        "can": "is able to, are able to",
        "or": "or else",
        "so": "which is why",
        "since": "as of, starting with",
        "like": "such as, for example, for instance, e.g",
        "1": "one, a single",
        "every": "on every, on each, for every, for each, in every, in each, with every, with each",
        "to": "in order to, so as to",
        "before": "ahead of, prior to",
        "over": "more than, larger than, bigger than, greater than",
        "under": "less than, fewer than, smaller than",
        "because": "due to",
        "immediately": "right away, straight away",
        "much": "a lot",
        "many": "a lot of, lots of",
        "appear": "show up, shows up, turn up, turns up",
        "get": "end up, ends up",
        "enable": "turn on, turned on, turning on, switch on",
        "disable": "turn off, turned off, turning off, switch off",
        "continue": "carry on, carries on",
        "cause": "lead to, leads to, leading to",
        "discard": "throw away, throws away",
        "omit": "leave out, leaves out",
        "await": "wait for, waits for",
    }.items()
    for phrase in phrases.split(", ")
}
# Before a number these keep their own sense: "at 5 s" is not "in 5 s".
LINKS = ("in on at", "in inside within into", "to into onto", "with via using through")
# Optional in one text, but no stand-in for another word in the other.
OPTIONAL = frozenset(
    """always just still instead along so because can may might get gets its their our your own
    itself""".split()
)
# The words of one set stand for each other, as do their -s, -ing and -ed forms.
SYNONYMS = (
    *LINKS,
    *"""not never, was were, can may might could, this these, its their, our your, each every all,
    only just merely, if when whenever, when while, while during, or otherwise else, while whereas,
    because since as, so therefore thus, but however yet, although though, until till,
    over above exceed, under below, get become, about around roughly approximately,
    usually normally typically generally, often frequently regularly, sometimes occasionally,
    immediately instantly, silently quietly, mostly mainly, completely entirely fully,
    correctly properly, almost nearly, much far, afterwards later, run execute, call invoke,
    need require, check verify confirm validate, delete remove, remove strip, keep retain preserve,
    store save keep hold, start begin launch, start beginning top, finish complete, stay remain,
    show display report, raise throw, return give, give produce,
    pass set give supply provide specify, put place, change modify alter edit, switch swap,
    create generate produce make, fetch retrieve get, choose pick select, compute calculate,
    reject refuse, allow permit let, reduce lower decrease cut, increase raise bump, happen occur,
    cause trigger, seem appear look, try attempt, fix repair, hang stall freeze, contain hold,
    continue proceed, disappear vanish, discard drop, send transmit, arrive land, hit reach,
    match equal, limit cap, damage harm hurt, locate find, detect notice, consume use,
    large big huge, larger bigger, fast quick, faster quicker, whole entire full, wrong incorrect,
    right correct proper, several multiple, extra additional, old older, newer later,
    stale outdated, new fresh, same identical, problem issue, mistake error, response reply answer,
    folder directory dir, config configuration, repo repository, db database, env environment,
    app application, temp temporary, stats statistics, docs documentation, param parameter,
    arg argument, var variable, prod production, dep dependency, max maximum, min minimum,
    info information, spec specification, s sec second, min minute, h hour, ms millisecond
    """.split(","),
)
